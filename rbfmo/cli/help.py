"""`rbfmo --help`. It is written here, because Hydra takes a second to compose its own."""

from rbfmo.paths import CONF

_TEXT = """\
rbfmo finds fronts of several objectives, and evolves small models that trade error against size.

Run
  rbfmo                        networks for the test function f2
  rbfmo problem=concrete       bundled real data; also problem=german_credit
  rbfmo problem=regression data.path=FILE data.target=COLUMN     a number
  rbfmo problem=rules data.path=FILE data.target=COLUMN          a class, by rules;
                               also problem=scorecard, and problem=classification for a network
  rbfmo problem=pymoo problem.name=dtlz2 algorithm=nsga3         a test problem
  rbfmo -m islands=p1,p4 'seed=range(10)'                        a sweep
  rbfmo -cn island_study                                         a ready sweep
  rbfmo --config-dir DIR experiment=mine                         your own YAML
  rbfmo problem=pymoo algorithm=surrogate search.batch=4         few evaluations;
                               for an outside program, problem=simulator in your YAML

Then
  rbfmo explain MODEL.json [FILE]    what it has found, or each row's reasons
  rbfmo predict MODEL.json FILE      predict new rows
  rbfmo score MODEL.json FILE        check it on rows whose target is known
  rbfmo export MODEL.json --to python|c|sql|excel [--output FILE]
  rbfmo compare SWEEP_DIR            which variants differ
  rbfmo resume RUN_DIR               continue or extend a run or a sweep
  rbfmo ui                           browse this folder's runs in MLflow

Common settings (KEY=VALUE; add --cfg job to see them all)
  data.ignore=[a,b]        columns that must not be used
  data.group=COLUMN        keep related rows on one side of every split
  data.time=COLUMN         validate on later rows
  data.weight=COLUMN       how much each row counts
  problem.costs=balanced   make a rare class count as much as a common one
  problem.max_interaction=1   a network whose effects simply add up
  data.keep=[a,b]          keep far-out cells, or row numbers, in these columns
  data.test_path=FILE      rows for a final, independent figure
  data.folds=10            cross-validate the whole search
  seed=1  search.generations=200  search.population=50  search.max_seconds=60
  search.max_evaluations=20000  search.front_size=100
  engine.workers=4  migration.interval=10  hydra.run.dir=DIR

Options (GROUP=OPTION)
"""


def help_text() -> str:
    groups = {
        group.name: sorted(file.stem for file in group.glob("*.yaml"))
        for group in sorted(CONF.iterdir())
    }
    return _TEXT + "\n".join(
        f"  {name}: {', '.join(options)}" for name, options in groups.items() if options
    )

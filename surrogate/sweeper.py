"""A study whose trials are the jobs of a Hydra sweep. It works in any app that returns numbers."""

import csv
import json
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import joblib
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Override, RangeSweep
from hydra.core.plugins import Plugins
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from surrogate.errors import TuningError
from surrogate.goals import Goals, Limits
from surrogate.proposer import Method
from surrogate.result import Result
from surrogate.space import Choice, Dimension, Integer, Params, Real
from surrogate.study import Study

log = logging.getLogger(__name__)

_RECEIPT = ".trial_result"


class _UnnamedError(TuningError):
    """The task returned several numbers, and the sweeper was not told what they are."""


_MISTAKES = (OmegaConfBaseException, _UnnamedError)


@dataclass(frozen=True, kw_only=True)
class Tuning:
    budget: int
    seed: int
    method: Method
    batch: int | None
    seed_key: str | None
    params: Mapping[str, str]
    objectives: Mapping[str, str] | None
    constraints: Limits | None
    when: Mapping[str, Mapping[str, Any]]

    def run(
        self,
        context: HydraContext,
        task: TaskFunction,
        config: DictConfig,
        arguments: Sequence[str],
    ) -> None:
        parser = OverridesParser.create(context.config_loader)
        parsed = parser.parse_overrides([*(f"{k}={v}" for k, v in self.params.items()), *arguments])
        overrides = {override.key_or_group: override for override in parsed}  # the last one counts
        space = {
            o.get_key_element(): dimension(o) for o in overrides.values() if o.is_sweep_override()
        }
        if not space:
            raise TuningError("nothing to tune: give a setting a range, as in 'KEY=interval(0,1)'")
        space = _conditional(space, self.when, parser)
        fixed = [str(o.input_line) for o in overrides.values() if not o.is_sweep_override()]
        # A seed that the user fixed or tunes is left alone.
        seeded = (
            self.seed_key not in (None, *overrides)
            and OmegaConf.select(config, str(self.seed_key)) is not None
        )
        folder = Path(config.hydra.sweep.dir)
        start = _current(config, space, parser)
        study = Study(
            space,
            self.budget,
            objectives=self.objectives,
            constraints=self.constraints,
            seed=self.seed,
            method=self.method,
            start=start,
            seeded=seeded,
            path=folder / "trials.jsonl",
        )
        OmegaConf.save(config, folder / "multirun.yaml")
        launcher = Plugins.instance().instantiate_launcher(
            hydra_context=context,
            task_function=_WithReceipt(task, folder.absolute(), study.goals),
            config=config,
        )

        def spelled(params: Params) -> list[str]:
            return [*fixed, *(f"{key}={value}" for key, value in params.items())]

        batch = self.batch or _parallel_jobs(config)
        for trial in study.trials:  # those that finished in a batch which was then interrupted
            if trial.pending and (receipt := folder / f"{_RECEIPT}_{trial.number}").exists():
                text = receipt.read_text()
                study.tell(trial, json.loads(text) if study.goals else text)
        while trials := study.ask(batch):
            for run in _consecutive(trials):
                jobs = [spelled(t.params) + [f"{self.seed_key}={t.seed}"] * seeded for t in run]
                # `return_value` would raise a failure.
                outcomes = [j._return_value for j in launcher.launch(jobs, run[0].number)]
                mistakes = [o for o in outcomes if isinstance(o, _MISTAKES)]
                for trial, outcome in zip(run, outcomes, strict=True):
                    if not isinstance(outcome, _MISTAKES):
                        study.tell(trial, outcome)
                if mistakes:
                    raise TuningError(
                        f"the config has a mistake, so a trial stays open: {mistakes[0]}"
                    )
            for receipt in folder.glob(f"{_RECEIPT}_*"):
                if not study.trials[int(receipt.name.rpartition("_")[2])].pending:
                    receipt.unlink()
        result = study.result()
        from surrogate.report import write_report

        write_report(study, result, folder / "tuning.html")
        if not result.params and study.goals:
            raise TuningError(f"no trial kept the constraints; see {folder / 'tuning.html'}")
        _write_best(config, parser.parse_overrides(spelled(result.params)), folder / "best.yaml")
        if study.goals:
            _write_front(result, list(space), study.goals.names, folder / "front.csv")
        log.info(
            "%s\nReport: %s\nRun the best with: --config-dir %s --config-name best",
            result.summary,
            folder / "tuning.html",
            folder,
        )


def dimension(override: Override) -> Dimension:
    sweep: Any = override.value()
    try:
        if isinstance(sweep, IntervalSweep):
            kind: Any = (
                Integer if isinstance(sweep.start, int) and isinstance(sweep.end, int) else Real
            )
            return kind(sweep.start, sweep.end, log="log" in sweep.tags)
        if isinstance(sweep, RangeSweep) and len(values := sorted(sweep.range())) > 1:
            kind = Integer if isinstance(values[0], int) else Real
            return kind(
                values[0],
                values[-1],
                log="log" in sweep.tags,
                step=abs(type(values[0])(sweep.step)),
            )
        return Choice([str(option) for option in override.sweep_string_iterator()])
    except TuningError as error:
        raise TuningError(f"{override.key_or_group}: {error}") from None


def _conditional(
    space: dict[str, Dimension], when: Mapping[str, Mapping[str, Any]], parser: OverridesParser
) -> dict[str, Dimension]:
    """The space with its conditions, in which a key has no `+` and an option is a YAML value."""
    keys = {key.lstrip("+"): key for key in space}

    def tuned(key: str) -> str:
        if key not in keys:
            raise TuningError(f"hydra.sweeper.when: {key} is not tuned; allowed: {', '.join(keys)}")
        return keys[key]

    def options(key: str, wanted: Any) -> list[Any]:
        spellings = _spellings(space[tuned(key)], parser)
        values = wanted if isinstance(wanted, list) else [wanted]
        return [next((text for text, v in spellings.items() if v == w), w) for w in values]

    return space | {
        tuned(key): replace(
            space[tuned(key)], when={tuned(c): options(c, wanted) for c, wanted in needs.items()}
        )
        for key, needs in when.items()
    }


def _spellings(kind: Dimension, parser: OverridesParser) -> dict[str, Any]:
    """What each option of a choice means."""
    options = kind.options if isinstance(kind, Choice) else ()
    return {option: parser.parse_override(f"key={option}").value() for option in options}


def _current(config: DictConfig, space: Mapping[str, Dimension], parser: OverridesParser) -> Params:
    """The config's own values of the tuned keys. A key without one is simply not overridden."""
    current = {}
    for key, kind in space.items():
        value = config.hydra.runtime.choices.get(key) or OmegaConf.select(config, key.lstrip("+"))
        if isinstance(value, int | float | str):
            meanings = _spellings(kind, parser).items()
            current[key] = next((text for text, meaning in meanings if meaning == value), value)
    return current


def _parallel_jobs(config: DictConfig) -> int:
    jobs, cores = int(config.hydra.launcher.get("n_jobs") or 1), joblib.cpu_count()
    return jobs if jobs > 0 else max(1, cores + 1 + jobs)


def _consecutive(trials: Sequence[Any]) -> list[list[Any]]:
    """A launcher numbers its jobs in a row, and a job's number must be its trial's."""
    runs: list[list[Any]] = []
    for trial in trials:
        if not runs or runs[-1][-1].number + 1 != trial.number:
            runs.append([])
        runs[-1].append(trial)
    return runs


@dataclass(frozen=True)
class _WithReceipt:
    """A launcher reports only when its whole batch ends, so each job leaves its own result too."""

    task: TaskFunction
    folder: Path
    goals: Goals | None

    def __call__(self, config: DictConfig) -> Any:
        receipt = self.folder / f"{_RECEIPT}_{HydraConfig.get().job.num}"
        value = self.task(config)
        if not self.goals and isinstance(value, Mapping | list | tuple):
            raise _UnnamedError(
                "the task returns several numbers. Name them in order, as in "
                "'hydra.sweeper.objectives={loss:min,speed:max}'"
            )
        with suppress(TypeError, ValueError):
            text = json.dumps(self.goals.read(value) if self.goals else float(value))
            partial = receipt.with_name(f".partial{receipt.name}")
            partial.write_text(text)
            partial.replace(receipt)
        return value


def _write_front(result: Result, settings: list[str], outputs: list[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["trial", *outputs, *(key.lstrip("+") for key in settings)])
        for trial in result.front:
            numbers = (trial.outputs or {}).values()
            rows.writerow([trial.number, *numbers, *(trial.params.get(k, "") for k in settings)])


def _write_best(config: DictConfig, overrides: Sequence[Override], path: Path) -> None:
    """A config that is the app's own with the overrides applied, so others can still be added."""
    runtime = config.hydra.runtime
    defaults: list[Any] = [name] if (name := config.hydra.job.config_name) else []
    settings = OmegaConf.create()
    for override in overrides:
        key = override.key_or_group
        value = None if override.is_delete() else override.value()
        if key in runtime.choices:
            defaults.append({key if override.is_add() else f"override {key}": value})
        else:
            OmegaConf.update(settings, key, value)
    folders = [f"file://{s.path}" for s in runtime.config_sources if s.provider == "command-line"]
    defaults.sort(key=lambda entry: "override " in str(entry))  # Hydra wants them last
    header = {"defaults": [*defaults, "_self_"], "hydra": {"mode": "RUN", "searchpath": folders}}
    path.write_text(OmegaConf.to_yaml(OmegaConf.merge(header, settings)), encoding="utf-8")

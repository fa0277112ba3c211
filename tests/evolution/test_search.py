import os
import signal
import time
from dataclasses import replace
from pathlib import Path

import pytest
from toys import OnesAndZeros, search, states

from rbfmo.errors import UserError
from rbfmo.evolution import search as search_module
from rbfmo.evolution.checkpoint import load_checkpoint, save_checkpoint
from rbfmo.evolution.engines import processes
from rbfmo.evolution.engines.processes import Processes


def test_finds_a_known_front():
    last = states(search(OnesAndZeros(), generations=60))[-1]
    assert {s.genome for s in last.archive} == {(1,) * n + (0,) * (8 - n) for n in range(9)}


@pytest.mark.parametrize("workers", [2, 3])
def test_five_islands_give_the_same_state_on_any_number_of_workers(workers):
    job = search(OnesAndZeros(20), islands=5)
    assert states(job, Processes(workers))[-1] == states(job)[-1]


def test_the_seed_matters():
    assert states(search(OnesAndZeros(20), seed=1))[-1] != states(search(OnesAndZeros(20)))[-1]


def test_where_epochs_are_cut_does_not_matter(monkeypatch):
    job = search(OnesAndZeros(20))
    whole = states(job)
    monkeypatch.setattr(search_module, "_EPOCH_SECONDS", 1e-9)
    cut = states(job)
    assert len(cut) > len(whole)
    assert cut[-1] == whole[-1]


def test_every_checkpoint_leads_to_the_same_end():
    job = search(OnesAndZeros(20))
    *earlier, last = states(job)
    for state in earlier:
        save_checkpoint(Path("state.json"), state, job.problem)
        assert states(job, state=load_checkpoint(Path("state.json"), job.problem)[0])[-1] == last


@pytest.mark.parametrize(("interval", "expected"), [(40, 2), (20, 4), (10, 9), (5, 19)])
def test_the_papers_intervals_give_its_migration_counts(interval, expected):
    job = search(OnesAndZeros(), interval=interval, generations=100, population=4)
    assert states(job)[-1].migrations == expected


def test_no_links_means_no_migrations():
    assert states(search(OnesAndZeros(), topology="none"))[-1].migrations == 0


def test_max_seconds_ends_a_search():
    assert (
        states(search(OnesAndZeros(), generations=10**9, max_seconds=0.05))[-1].generation < 10**9
    )


class Counting(OnesAndZeros):
    calls = 0

    def evaluate(self, genome):
        self.calls += 1
        return super().evaluate(genome)


def test_evaluations_and_operators_are_counted():
    problem = Counting(30)
    last = states(search(problem))[-1]
    assert last.evaluations == problem.calls == 2 * 12 * 11 + 32  # which set the reference
    assert all(
        0 < i.survived[name] < i.used[name] for i in last.islands for name in ("flip", "splice")
    )


def with_island(job, **changes):
    specialities = [replace(job.plan.specialities[0], **changes)]
    return replace(job, plan=replace(job.plan, specialities=specialities))


def test_endless_initialisers_are_drawn_from_in_turn_and_as_needed():
    drawn = []

    def endless(first):
        def initialiser(problem, rng):
            while len(drawn) < 1000:
                drawn.append(first)
                yield (first, *problem.sample(rng)[1:])

        return initialiser

    job = search(OnesAndZeros(40), islands=1, generations=0)
    states(with_island(job, initialisers=[endless(0), endless(1)]))
    assert drawn == [0, 1] * 6


def test_an_odd_number_of_children_keeps_the_crossover_probability():
    job = search(OnesAndZeros(60), islands=1, generations=2000, interval=2000)
    job = with_island(job, offspring=3, crossover_probability=0.15, mutation_probability=1.0)
    used = states(job)[-1].islands[0].used
    assert used["splice"] / used["flip"] == pytest.approx(0.15, abs=0.015)


def test_a_space_smaller_than_the_population_is_exhausted_without_error():
    last = states(search(OnesAndZeros(2)))[-1]
    assert (last.generation, len(last.archive), last.evaluations) == (10, 3, 8 + 32)


class Patchy(OnesAndZeros):
    def evaluate(self, genome):
        return (float("nan"), -99) if genome[3] else super().evaluate(genome)

    def violation(self, genome):
        return genome[2]


def test_failed_and_infeasible_genomes_never_reach_the_front():
    last = states(search(Patchy(), generations=60))[-1]
    assert {s.objectives for s in last.archive} == {(0, -8), (-1, -7), (-2, -6)}


class Fatal(OnesAndZeros):
    """Kills the worker that evaluates it, as long as there is a fuse to burn."""

    def __init__(self, fuses):
        super().__init__(20)
        self.fuses = fuses

    def evaluate(self, genome):
        for fuse in self.fuses.iterdir() if sum(genome[:6]) == 6 else ():
            fuse.unlink(missing_ok=True)
            os.kill(os.getpid(), signal.SIGKILL)
        return super().evaluate(genome)


def test_a_worker_that_grows_is_replaced_without_a_word(recwarn):
    def grow(kept, size):
        kept.append(b"x" * size)
        time.sleep(1.1 * bool(size))  # loky looks at a worker's memory once a second
        return os.getpid()

    with Processes(2).open([], 2) as workers:
        pids = [pid for size in (0, 350_000_000, 0) for pid in workers(grow, [size] * 3)]
    assert len(set(pids)) > 2 and not [w for w in recwarn if "worker" in str(w.message)]


def test_a_dead_workers_epoch_runs_again(tmp_path):
    (tmp_path / "fuse").touch()
    survived = states(search(Fatal(tmp_path), generations=30), Processes(2))[-1]
    assert not (tmp_path / "fuse").exists()
    assert survived == states(search(OnesAndZeros(20), generations=30))[-1]


def test_workers_that_keep_dying_end_the_run(tmp_path):
    for n in range(40):
        (tmp_path / str(n)).touch()
    with pytest.raises(UserError, match=r"died 4 times.*SIGKILL"):
        states(search(Fatal(tmp_path), generations=30), Processes(2))


def test_a_worker_that_dies_as_it_starts_cannot_block_a_large_context(tmp_path, monkeypatch):
    (tmp_path / "fuse").touch()
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "if 'LokyProcess' in ' '.join(sys.orig_argv) and os.path.exists('fuse'):\n"
        "    os.remove('fuse')\n"
        "    os.kill(os.getpid(), 9)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Processes(2).open(bytes(10**6), 2) as workers:
        assert list(workers(bytes.count, [0, 1])) == [10**6, 0]
    assert not (tmp_path / "fuse").exists()


@pytest.mark.parametrize(
    ("engine", "here"),
    [(Processes(cores=2), True), (Processes(2), False), (Processes(cores=2, plugins=True), False)],
)
def test_a_short_job_starts_no_worker_unless_it_is_asked_to_or_may_crash(engine, here):
    with engine.open(None, 2) as workers:
        assert [pid == os.getpid() for pid in workers(lambda *_: os.getpid(), range(4))] == [
            here
        ] * 4


@pytest.mark.parametrize("limits", [(0.05, 99), (99, 0.02)], ids=["long run", "long task"])
def test_a_long_job_is_shared_with_a_worker(monkeypatch, limits):
    monkeypatch.setattr(processes, "_LONG_RUN", limits[0])
    monkeypatch.setattr(processes, "_LONG_TASK", limits[1])
    deadline, pids = time.monotonic() + 60, set()
    with Processes(cores=2).open(None, 2) as workers:
        while len(pids) < 2 and time.monotonic() < deadline:
            pids = set(workers(lambda _, seconds: time.sleep(seconds) or os.getpid(), [0.05] * 4))
    assert len(pids) == 2 and os.getpid() in pids

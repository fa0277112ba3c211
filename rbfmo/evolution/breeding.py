"""Making an island's children. The coins are tossed first, so that no operator works in vain."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rbfmo.arrays import Indices
from rbfmo.evolution.effort import chances
from rbfmo.evolution.island import Island
from rbfmo.evolution.operators import BatchCrossover, BatchMutation, Parents, Speciality
from rbfmo.evolution.problem import SearchProblem

_ROUNDS = 10  # attempts to replace children that already exist
_ENOUGH = 0.75  # of the children, on an adaptive island: a round for a few costs as much as for all

Child = tuple[Any, tuple[str, ...]]  # a genome, and the operators that made it


@dataclass(frozen=True)
class Breeding:
    problem: SearchProblem[Any]
    speciality: Speciality
    island: Island
    rng: np.random.Generator

    def children(self, count: int) -> tuple[list[Child], Counter[str]]:
        """At most `count` new genomes, and how many children each operator made, repeats too."""
        parents = Parents(self.island.members)
        known = set(parents.genomes)
        children: list[Child] = []
        made: Counter[str] = Counter()
        for _ in range(_ROUNDS):
            if len(children) >= count * (_ENOUGH if self.speciality.adaptive else 1):
                break
            genomes, makers = zip(*self._breed(parents, count - len(children)), strict=True)
            made.update(name for names in makers for name in names)
            for child in zip(self.problem.repaired(genomes), makers, strict=True):
                if child[0] not in known:
                    known.add(child[0])
                    children.append(child)
        return children, made

    def _breed(self, parents: Parents, count: int) -> list[Child]:
        island, rng = self.island, self.rng
        couples = self.speciality.algorithm.select(
            island.members, island.memory, (count + 1) // 2, rng
        )
        children = self._cross(parents, couples) or [(parents.genomes[0], ())]
        while len(children) > count:  # at random, because the crossed ones come last
            del children[rng.integers(len(children))]
        children = self._mutate(children)
        if search := self.speciality.local_search:
            return [(search(genome, self.problem, rng), names) for genome, names in children]
        return children

    def _cross(self, parents: Parents, couples: Indices) -> list[Child]:
        options, genomes = self.speciality.crossovers, parents.genomes
        picks = self._pick(options, self.speciality.crossover_probability, len(couples))
        children: list[Child] = [(genomes[n], ()) for n in couples[picks < 0].ravel()]
        for option, (name, crossover) in enumerate(options):
            if not len(chosen := couples[picks == option]):
                continue
            if isinstance(crossover := self.problem.adapted(crossover), BatchCrossover):
                made = crossover(parents, chosen, self.problem, self.rng)
            else:
                made = [
                    genome
                    for first, second in chosen
                    for genome in crossover(genomes[first], genomes[second], self.problem, self.rng)
                ]
            children += [(genome, (name,)) for genome in made]
        return children

    def _mutate(self, children: list[Child]) -> list[Child]:
        options = self.speciality.mutations
        picks = self._pick(options, self.speciality.mutation_probability, len(children))
        for option, (name, mutation) in enumerate(options):
            rows = np.flatnonzero(picks == option).tolist()
            genomes = [children[row][0] for row in rows]
            if not isinstance(mutation := self.problem.adapted(mutation), BatchMutation):
                genomes = [mutation(genome, self.problem, self.rng) for genome in genomes]
            elif genomes:
                genomes = mutation(genomes, self.problem, self.rng)
            for row, genome in zip(rows, genomes, strict=True):
                children[row] = (genome, (*children[row][1], name))
        return children

    def _pick(self, options: Sequence[tuple[str, Any]], probability: float, count: int) -> Indices:
        """Choose an operator for each of `count` places, or -1 for none."""
        if not options:
            return np.full(count, -1)
        applied = self.rng.random(count) < probability
        if self.speciality.adaptive and len(options) > 1:
            edges = np.cumsum(chances([name for name, _ in options], self.island.credit))
            return np.where(applied, np.searchsorted(edges[:-1], self.rng.random(count)), -1)
        return np.where(applied, self.rng.integers(len(options), size=count), -1)

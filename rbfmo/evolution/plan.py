"""From settings to a plan. The command line and the estimators both come through here."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from rbfmo.config.parts import Node, Probability, build, load_settings, unknown
from rbfmo.errors import UserError
from rbfmo.evolution.migration import Migration
from rbfmo.evolution.nsga2 import takes
from rbfmo.evolution.operators import Speciality, sample
from rbfmo.evolution.search import Plan
from rbfmo.evolution.topology import links


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    population: Annotated[int, Field(ge=2, le=100_000)] | None = None  # default: the problem's
    generations: NonNegativeInt | None = None  # default: the problem's
    max_seconds: PositiveFloat | None = None
    crossover_probability: Probability = 0.5
    mutation_probability: Probability = 0.5
    same_start: bool = False


@dataclass(frozen=True, kw_only=True)
class IslandSettings:
    """One entry of `islands`. Operators are named as in `operators`."""

    copies: Annotated[int, Field(ge=1, le=10_000)] = 1
    offspring: PositiveInt | None = None  # children per generation; default: the population
    initialisers: list[str] = field(default_factory=list)
    refine_start: str | None = None
    crossovers: list[str] = field(default_factory=list)
    mutations: list[str] = field(default_factory=list)
    local_search: str | None = None
    crossover_probability: Probability | None = None  # default: the one in `search`
    mutation_probability: Probability | None = None


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The part of a config that describes the search."""

    seed: NonNegativeInt = 0
    search: SearchSettings = SearchSettings()
    operators: Node = field(default_factory=dict)
    islands: Node = field(default_factory=dict)
    topology: Node
    migration: Node
    emigrants: Node
    replacement: Node

    def plan(self, population: int, generations: int) -> Plan:
        """`population` and `generations` are the defaults, which `search` may replace."""
        if not self.islands:
            raise UserError("islands: at least one island is needed")
        population = self.search.population or population
        operators = {
            name: build(node, f"operators.{name}") for name, node in self.operators.items()
        }
        specialities = [
            s for name in self.islands for s in self._specialities(name, population, operators)
        ]
        if self.search.generations is not None:
            generations = self.search.generations
        return Plan(
            specialities=specialities,
            migration=Migration(
                links(build(self.topology, "topology"), len(specialities)),
                build(self.migration, "migration"),
                build(self.emigrants, "emigrants"),
                build(self.replacement, "replacement"),
            ),
            generations=generations,
            seed=self.seed,
            max_seconds=self.search.max_seconds,
            same_start=self.search.same_start,
        )

    @property
    def used_operators(self) -> Node:
        islands = (load_settings(IslandSettings, node, "") for node in self.islands.values())
        used = {
            name
            for i in islands
            for name in (
                *i.initialisers,
                *i.crossovers,
                *i.mutations,
                i.refine_start,
                i.local_search,
            )
        }
        return {name: node for name, node in self.operators.items() if name in used}

    def _specialities(self, name: str, population: int, operators: Node) -> list[Speciality]:
        key = f"islands.{name}"
        island = load_settings(IslandSettings, self.islands[name], key)

        if not (island.crossovers or island.mutations or island.local_search):
            others = [other for other in self.islands if other != name]
            raise unknown(f"{key}: a new island needs crossovers or mutations", name, others)

        def operator(label: str, role: str, parents: int) -> Any:
            if label not in operators:
                raise unknown(
                    f"{key}.{role}: this problem has no operator {label!r}", label, operators
                )
            if not takes(operators[label], parents):
                shape = ", ".join([*["genome"] * parents, "problem", "rng"])
                raise UserError(
                    f"{key}.{role}: {label!r} cannot go here; allowed: "
                    f"operators that take ({shape})"
                )
            return operators[label]

        def probability(own: float | None, shared: float) -> float:
            return shared if own is None else own

        return [
            Speciality(
                name=f"{name}_{copy + 1}" if island.copies > 1 else str(name),
                population=population,
                offspring=island.offspring or population,
                initialisers=[operator(label, "initialisers", 0) for label in island.initialisers]
                or [sample],
                refine_start=operator(island.refine_start, "refine_start", 1)
                if island.refine_start
                else None,
                crossovers=[
                    (label, operator(label, "crossovers", 2)) for label in island.crossovers
                ],
                mutations=[(label, operator(label, "mutations", 1)) for label in island.mutations],
                local_search=operator(island.local_search, "local_search", 1)
                if island.local_search
                else None,
                crossover_probability=probability(
                    island.crossover_probability, self.search.crossover_probability
                ),
                mutation_probability=probability(
                    island.mutation_probability, self.search.mutation_probability
                ),
            )
            for copy in range(island.copies)
        ]

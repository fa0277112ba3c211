"""From settings to a plan. The command line and the estimators both come through here."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt
from pymoo.core.survival import Survival

from rbfmo.config.names import NAMES
from rbfmo.config.parts import Node, Probability, build, load_settings, locate, unknown
from rbfmo.errors import UserError
from rbfmo.evolution.algorithms.base import Algorithm
from rbfmo.evolution.algorithms.from_pymoo import WithSurvival
from rbfmo.evolution.migration import Migration
from rbfmo.evolution.operators import Speciality, merged, sample, takes
from rbfmo.evolution.state import Plan
from rbfmo.evolution.topology import links

_USUAL_POPULATION = 100  # pymoo's


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    population: Annotated[int, Field(ge=2, le=100_000)] | None = None  # default: the problem's
    generations: NonNegativeInt | None = None  # default: the problem's, or no limit on a budget
    max_evaluations: PositiveInt | None = None
    max_seconds: PositiveFloat | None = None
    front_size: PositiveInt | None = None
    batch: Annotated[int, Field(ge=1, le=100_000)] | None = None  # evaluations at a time
    start: str | None = None  # a table of known results
    crossover_probability: Probability = 0.5
    mutation_probability: Probability = 0.5
    same_start: bool = False


@dataclass(frozen=True, kw_only=True)
class IslandSettings:
    """One entry of `islands`. Operators are named as in `operators`."""

    copies: Annotated[int, Field(ge=1, le=10_000)] = 1
    algorithm: str | Node = "crowding"
    adaptive: bool = False
    offspring: PositiveInt | None = None  # children per generation; default: the population
    initialisers: list[str] = field(default_factory=list)
    refine_start: str | None = None
    crossovers: list[str] = field(default_factory=list)
    mutations: list[str] = field(default_factory=list)
    local_search: str | None = None
    crossover_probability: Probability | None = None  # default: the one in `search`
    mutation_probability: Probability | None = None

    @property
    def operators(self) -> list[str]:
        single = filter(None, (self.refine_start, self.local_search))
        return [*self.initialisers, *self.crossovers, *self.mutations, *single]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The part of a config that describes the search."""

    seed: NonNegativeInt = 0
    search: SearchSettings = SearchSettings()
    operators: Node = field(default_factory=dict)
    islands: Node = field(default_factory=dict)
    algorithm: Node = field(default_factory=dict)  # one population in the place of the islands
    topology: Node
    migration: Node
    emigrants: Node
    replacement: Node

    def plan(self, population: int, generations: int) -> Plan:
        """`population` and `generations` are the defaults, which `search` may replace."""
        if not self.islands:
            raise UserError("islands: at least one island is needed")
        usual, search = self.usual_island, self.search
        population = search.population or (_USUAL_POPULATION if usual else population)
        operators = {
            name: node if callable(node) else build(node, f"operators.{name}")
            for name, node in self.operators.items()
        }
        specialities = [
            speciality
            for key, island in self.island_settings.items()
            for speciality in self._specialities(key, island, population, operators)
        ]
        if self.on_models:
            if len(self.algorithm) > 1:
                raise UserError("algorithm: surrogate has no settings; see search.batch")
            specialities = [Speciality(name="main", population=population, offspring=1)]
        elif self.algorithm:
            node = {key: value for key, value in self.algorithm.items() if key != "island"}
            if not usual:
                specialities = [replace(merged(specialities), name="main", adaptive=False)]
            specialities = [
                replace(s, algorithm=_algorithm(node, "algorithm")) for s in specialities
            ]
        stated = search.generations is not None or search.max_evaluations
        return Plan(
            specialities=specialities,
            migration=Migration(
                links(build(self.topology, "topology"), len(specialities)),
                build(self.migration, "migration"),
                build(self.emigrants, "emigrants"),
                build(self.replacement, "replacement"),
            ),
            generations=search.generations if stated else generations,
            seed=self.seed,
            max_evaluations=search.max_evaluations,
            max_seconds=search.max_seconds,
            front_size=search.front_size,
            same_start=search.same_start,
        )

    @property
    def on_models(self) -> bool:
        """Whether the search is `algorithm=surrogate`."""
        return self.algorithm.get("_target_") == "algorithm/surrogate"

    @property
    def slow_setting(self) -> str | None:
        """A setting, if there is one, that treats each evaluation as dear."""
        asked = {
            "algorithm=surrogate": self.on_models,
            "search.batch": self.search.batch,
            "search.start": self.search.start,
        }
        return next((key for key, value in asked.items() if value), None)

    @property
    def usual_island(self) -> IslandSettings | None:
        """The algorithm's own, if this problem has its operators."""
        island = load_settings(IslandSettings, self.algorithm.get("island", {}), "algorithm.island")
        return island if island.operators and set(island.operators) <= set(self.operators) else None

    @property
    def island_settings(self) -> dict[str, IslandSettings]:
        """The islands that run, by their key in the config."""
        if usual := self.usual_island:
            return {"algorithm.island": usual}
        nodes = {f"islands.{name}": node for name, node in self.islands.items()}
        return {key: load_settings(IslandSettings, node, key) for key, node in nodes.items()}

    @property
    def used_operators(self) -> Node:
        used = {name for island in self.island_settings.values() for name in island.operators}
        return {name: node for name, node in self.operators.items() if name in used}

    def _specialities(
        self, key: str, island: IslandSettings, population: int, operators: Node
    ) -> list[Speciality]:
        name = key.removeprefix("islands.") if key.startswith("islands.") else "main"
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
                name=f"{name}_{copy + 1}" if island.copies > 1 else name,
                algorithm=_algorithm(island.algorithm, f"{key}.algorithm"),
                adaptive=island.adaptive,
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


def _algorithm(node: str | Node, key: str) -> Algorithm:
    """By its name, or by the `_target_` of an algorithm or of one of pymoo's survivals."""
    if isinstance(node, str):
        names = [name.removeprefix("algorithm/") for name in NAMES if name.startswith("algorithm/")]
        if node not in names:
            raise unknown(f"{key}: got {node!r}", node, names)
        node = {"_target_": f"algorithm/{node}"}
    if not (isinstance(kind := locate(node, key), type) and issubclass(kind, Algorithm | Survival)):
        raise UserError(f"{key}._target_: allowed: one of rbfmo's algorithms, or a pymoo Survival")
    built = build(node, key)
    return built if isinstance(built, Algorithm) else WithSurvival(built)

"""A sweep over several grids at once, for studies that are not one full product."""

from collections.abc import Mapping, Sequence
from typing import Any

from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override


class GridsSweeper(BasicSweeper):
    def __init__(self, grids: Sequence[Mapping[str, str]], **basic: Any) -> None:
        super().__init__(**basic)
        self._grids = grids or [{}]

    def validate_batch_is_legal(self, batch: Sequence[Sequence[str]]) -> None:
        """Once per variant: composing every seed of a large study would take minutes."""
        variants = {tuple(o for o in job if not o.startswith("seed=")): job for job in batch}
        super().validate_batch_is_legal(list(variants.values()))

    def split_arguments(  # type: ignore[override]
        self, overrides: list[Override], max_batch_size: int | None
    ) -> list[list[list[str]]]:
        jobs: dict[tuple[str, ...], None] = {}
        for grid in self._grids:
            # The command line comes last, so it replaces a grid's axis of the same name.
            axes = OverridesParser.create().parse_overrides([f"{k}={v}" for k, v in grid.items()])
            (batch,) = super().split_arguments([*axes, *overrides], None)
            jobs.update(dict.fromkeys(map(tuple, batch)))
        return list(self.split_overrides_to_chunks([list(job) for job in jobs], max_batch_size))

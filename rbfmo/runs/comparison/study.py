"""The table for a paper: problem by variant, with verdicts against a baseline, and mean ranks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from rbfmo.reporting.outcome import Section
from rbfmo.runs.comparison.block import Block
from rbfmo.runs.comparison.statistics import NO_DIFFERENCE, TOO_FEW, against, friedman

INDICATORS = {"igd_plus": "IGD+", "hypervolume": "Hypervolume"}
SIGNS = {"better": "+", "worse": "-", NO_DIFFERENCE: "=", TOO_FEW: "?"}


@dataclass(frozen=True)
class Study:
    blocks: Sequence[Block]
    variants: Sequence[str]
    baseline: str

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per problem and variant."""
        parts = []
        for block in self.blocks:
            part = block.table.assign(baseline=self.baseline)
            for name in INDICATORS:
                part[f"{name}_verdict"] = part["variant"].map(
                    against(block.merits(name), self.baseline)
                )
                part[f"{name}_rank"] = part[f"{name}_median"].rank(ascending=name == "igd_plus")
            parts.append(part)
        return pd.concat(parts, ignore_index=True)

    def grid(self, column: str) -> pd.DataFrame:
        """Problem by variant."""
        cells = self.table.pivot(index="problem", columns="variant", values=column)
        return cells.reindex(index=[block.name for block in self.blocks], columns=self.variants)

    def cells(self, indicator: str) -> pd.DataFrame:
        """As text: the median, the interquartile range, and the verdict's sign."""
        median, spread, verdict = (
            self.grid(f"{indicator}_{s}") for s in ("median", "iqr", "verdict")
        )
        signs = verdict.map(lambda text: f" {SIGNS[text]}" if text in SIGNS else "")
        text = median.map("{:#.4g}".format) + spread.map(" ({:.2g})".format) + signs
        return text.where(median.notna(), "")

    def footer(self, indicator: str) -> pd.DataFrame:
        """How often each variant is better, worse or neither; and its mean rank."""
        verdicts, ranks = self.grid(f"{indicator}_verdict"), self._ranks(indicator).mean()
        wins, losses = (verdicts == "better").sum(), (verdicts == "worse").sum()
        others = verdicts.notna().sum() - wins - losses
        counts = {v: f"{wins[v]} / {losses[v]} / {others[v]}" for v in self.variants}
        rows = {
            "better / worse / neither": counts | {self.baseline: "baseline"},
            "mean rank": ranks.map("{:.2f}".format).where(ranks.notna(), "").to_dict(),
        }
        return pd.DataFrame.from_dict(rows, orient="index")

    def caption(self, indicator: str) -> str:
        what = {
            "igd_plus": "IGD+ (lower is better), with objectives scaled to the target front",
            "hypervolume": "Hypervolume (higher is better), as a share of the reference's box",
        }[indicator]
        text = (
            f"{what}: the median over seeds, and in brackets the interquartile range. Against "
            f"{self.baseline}, a variant is better (+) or worse (-), shows no difference (=), or "
            "has too few seeds (?), by a rank test at 5% with Holm's correction per problem."
        )
        if (p := friedman((ranks := self._ranks(indicator)).to_numpy())) is not None:
            text += f" Friedman's test on the ranks over {len(ranks)} problems: p = {p:.2g}."
        return text

    def basis(self, indicator: str) -> tuple[str, list[str]]:
        """A column that says, for each problem, what the figures are measured against."""
        if indicator == "igd_plus":
            return "target", [block.target_name for block in self.blocks]
        return "reference", [", ".join(f"{v:.4g}" for v in b.reference) for b in self.blocks]

    def sections(self) -> list[Section]:
        sections = []
        for indicator, title in INDICATORS.items():
            heading, basis = self.basis(indicator)
            table = pd.concat([self.cells(indicator), self.footer(indicator)])
            table[heading] = [*basis, "", ""]
            table = table.rename_axis(index="problem", columns=None).reset_index()
            sections.append(Section(f"{title} by problem", self.caption(indicator), table))
        return sections

    def _ranks(self, indicator: str) -> pd.DataFrame:
        """On the problems that every variant ran on."""
        return self.grid(f"{indicator}_rank").dropna()

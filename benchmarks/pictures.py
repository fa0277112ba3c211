"""Draws the README's pictures: a chart from the report of each of its two commands."""

from pathlib import Path

from benchmarks.harness import search
from rbfmo.evolution.engines.processes import Processes
from rbfmo.reporting.charts import chart

IMAGES = Path(__file__).parents[1] / "docs/images"

if __name__ == "__main__":
    front = search("problem=pymoo", "problem.name=zdt3")
    with Processes().open(front, front.width) as workers:
        page = front.report(front.conclude(workers, front.finish(workers)))
    (IMAGES / "zdt3_front.png").write_bytes(chart(page.sections[0].draw, "png"))

    learning = search("problem=concrete")
    panels = learning.report(learning.run(Processes())).sections[0].draw
    (IMAGES / "concrete_effects.png").write_bytes(chart(panels[:4], "png"))

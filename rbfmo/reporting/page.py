"""Sections as one page, with their charts inside it."""

import base64
import re
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from rbfmo.reporting.charts import chart
from rbfmo.reporting.display import display
from rbfmo.reporting.outcome import Page, Section
from rbfmo.storage import write_file
from rbfmo.text import printable


def write_page(path: Path, page: Page, plots: Path | None = None) -> None:
    """Write the page, and each chart as a file in `plots` too, if that is given."""
    groups: dict[str, list[dict[str, Any]]] = {"": []}
    for section in page.sections:
        groups.setdefault(section.fold, []).append(_part(section, plots))
    source = (files(__package__) / "page.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True)
    write_file(path, printable(template.render(title=page.title, lead=page.lead, groups=groups)))


def _part(section: Section, plots: Path | None) -> dict[str, Any]:
    image = chart(section.draw) if section.draw else b""
    if image and plots:
        plots.mkdir(exist_ok=True)
        write_file(plots / (re.sub(r"\W+", "_", section.title.lower()) + ".svg"), image)
    table = None if section.table is None else display(section.table)
    return {**vars(section), "image": base64.b64encode(image).decode(), "table": table}

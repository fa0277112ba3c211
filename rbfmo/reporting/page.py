"""Sections as one page, with their charts inside it. Matplotlib loads only here."""

import base64
import io
import re
import warnings
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from rbfmo.reporting.display import display
from rbfmo.reporting.outcome import Section
from rbfmo.storage import write_file

_STYLE: Any = {
    "text.parse_math": False,  # a `$` in a column's name is text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "legend.frameon": False,
}


def write_page(
    path: Path, title: str, lead: str, sections: Sequence[Section], plots: Path | None = None
) -> None:
    """Write the page, and each chart as a file in `plots` too, if that is given."""
    parts = []
    for section in sections:
        image = chart(section)
        if image and plots:
            plots.mkdir(exist_ok=True)
            write_file(plots / (re.sub(r"\W+", "_", section.title.lower()) + ".png"), image)
        table = None if section.table is None else display(section.table)
        parts.append({**vars(section), "image": base64.b64encode(image).decode(), "table": table})
    source = (files(__package__) / "page.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True)
    write_file(path, template.render(title=title, lead=lead, sections=parts))


def chart(section: Section) -> bytes:
    if section.draw is None:
        return b""
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogFormatter

    image = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(7.5, 4.2), layout="constrained")
        section.draw(figure.subplots())
        for axes in figure.axes:
            for axis in (axes.xaxis, axes.yaxis):
                if axis.get_scale() == "log":  # its usual labels are written as maths
                    axis.set_major_formatter("{x:g}")
                    axis.set_minor_formatter(LogFormatter(minor_thresholds=(2, 1)))
        figure.savefig(image, format="png", dpi=130)
    return image.getvalue()

"""What every export shares: the templates, and literals in which users' text stays text."""

from importlib.resources import files
from typing import Any

import jinja2

from rbfmo.data.cells import MISSING, MISSING_NUMBER
from rbfmo.data.columns import category_key
from rbfmo.tabular.model import TableModel


def render(package: str, template: str, model: TableModel, **values: Any) -> str:
    loader = jinja2.FileSystemLoader(
        [str(files(name) / "templates") for name in (package, __package__)]
    )
    environment = jinja2.Environment(
        loader=loader,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(python=ascii, c=_c_string, key=category_key)
    return environment.get_template(template).render(
        inputs=model.schema.inputs,
        target=model.schema.target,
        used=sorted(model.used_inputs),
        missing=MISSING,
        missing_number=MISSING_NUMBER,
        **values,
    )


def _c_string(text: str) -> str:
    """Octal escapes for all but plain characters, so no quote, trigraph or comment can form."""
    plain = b" _-.,:;()[]<>=+%$#@!&|~^{}"
    escaped = (
        chr(b) if bytes([b]).isalnum() or b in plain else f"\\{b:03o}" for b in text.encode()
    )
    return f'"{"".join(escaped)}"'

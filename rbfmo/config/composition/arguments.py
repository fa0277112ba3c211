"""Arguments as people type them, made fit for Hydra's grammar."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra.core.override_parser.types import Quote, QuotedString

# Values of these keys are the user's own text, which Hydra's grammar would refuse or change.
_PATH_KEYS = ("data.path", "data.test_path", "hydra.run.dir", "hydra.sweep.dir")
_TEXT_KEYS = (
    *_PATH_KEYS,
    "data.target",
    "data.group",
    "data.time",
    "data.sheet",
    "data.decimal",
    "data.separator",
)
_LIST_KEYS = (
    "data.ignore",
    "data.categorical",
    "data.exact",
    "data.keep",
    "data.missing",
    "data.header",
)
_MAP_KEYS = ("problem.costs", "data.ordered")
_ITEM = r"""\s*(?:'([^']*)'|"([^"]*)"|([^{0}]+?))\s*(?=[{0}]|$)"""  # quoted, or up to these symbols
_HEX = "%%"  # starts a key that Hydra's grammar cannot say, written in hexadecimal
_FLAGS_WITH_VALUE = (
    "-cn",
    "--config-name",
    "-cd",
    "--config-dir",
    "-cp",
    "--config-path",
    "-c",
    "--cfg",
    "-p",
    "--package",
    "-i",
    "--info",
)


def tidy(arguments: Sequence[str]) -> list[str]:
    """Put flags first, as argparse needs, and quote the user's text."""
    flags: list[str] = []
    overrides: list[str] = []
    for previous, argument in zip(["", *arguments], arguments, strict=False):
        is_flag = argument.startswith("-") or (
            previous in _FLAGS_WITH_VALUE and "=" not in argument
        )
        (flags if is_flag or previous in ("-cd", "--config-dir") else overrides).append(argument)
    sweeping = any(flag in ("-m", "--multirun", "-cn", "--config-name") for flag in flags)
    return [*flags, *(_quoted(override, sweeping) for override in overrides)]


def _quoted(override: str, sweeping: bool) -> str:
    key, _, value = override.partition("=")
    if value in ("", "null") or (value[0] in "'\"" and value[-1] in "'\""):
        return override
    name = key.lstrip("+")
    if name in _LIST_KEYS and not re.fullmatch(
        r"(?i)true|false" + r"|\d+" * (name == "data.header"), value
    ):
        inside = re.sub(r"^\[(.*)\]$", r"\1", value)
        return f"{key}={','.join(map(_list, inside.split('],[') if sweeping else [inside]))}"
    if name.startswith(_MAP_KEYS) and value[0] in "{[":
        return f"{key}={re.sub(_ITEM.format(r'][{},:') + '(:?)', _map_item, value)}"
    if key in _TEXT_KEYS and not (key.startswith("hydra") and "${" in value):
        # In a sweep a comma separates choices, unless it is part of a file's name.
        choices = sweeping and key.startswith("data") and value != "," and not Path(value).exists()
        return f"{key}={','.join(map(_literal, value.split(',') if choices else [value]))}"
    return override


def _list(text: str) -> str:
    items = (found[found.lastindex or 0] for found in re.finditer(_ITEM.format(","), text))
    return f"[{','.join(map(_literal, items))}]"


def _map_item(found: re.Match[str]) -> str:
    quoted, text = found[3] is None, found[1] or found[2] or (found[3] or "").strip()
    plain = re.fullmatch(r"[A-Za-z0-9_.+-]+", text)
    if found[4]:
        return f"{text if plain and not quoted else _HEX + text.encode().hex()}:"
    return text if (plain or not text) and not quoted else _literal(text)


def with_plain_keys(node: Any) -> Any:
    """Undo what `tidy` did to keys, in settings or in an argument."""
    if isinstance(node, str):
        return re.sub(
            f"{_HEX}((?:[0-9a-f]{{2}})+)",
            lambda f: bytes.fromhex(f[1]).decode(errors="replace"),
            node,
        )
    if not isinstance(node, dict):
        return node
    plain: dict[Any, Any] = {}
    for key, value in node.items():
        key, value = (
            with_plain_keys(key),
            value if isinstance(value, str) else with_plain_keys(value),
        )
        both = isinstance(value, dict) and isinstance(plain.get(key), dict)
        plain[key] = plain[key] | value if both else value
    return plain


def _literal(text: str) -> str:
    return str(QuotedString(text.replace("${", r"\${"), Quote.single).with_quotes())

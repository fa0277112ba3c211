"""Arguments as people type them, made fit for Hydra's grammar."""

import re
from collections.abc import Sequence
from pathlib import Path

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
_LIST_KEYS = ("data.ignore", "data.categorical", "data.keep", "data.header")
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
    if key in _LIST_KEYS and not re.fullmatch(
        r"(?i)\d+|true|false|.*\[['\"].*" + (r"|.*\],\[.*" * sweeping), value
    ):
        names = re.sub(r"^\[(.*)\]$", r"\1", value).split(",")
        return f"{key}=[{','.join(_literal(name.strip()) for name in names if name.strip())}]"
    if key in _TEXT_KEYS and not (key.startswith("hydra") and "${" in value):
        # In a sweep a comma separates choices, unless it is part of a file's name.
        choices = sweeping and key.startswith("data") and value != "," and not Path(value).exists()
        return f"{key}={','.join(map(_literal, value.split(',') if choices else [value]))}"
    return override


def _literal(text: str) -> str:
    return str(QuotedString(text.replace("${", r"\${"), Quote.single).with_quotes())

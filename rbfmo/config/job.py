"""What one run was asked to do, and from where."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Origin:
    """How a run was started. `resume` restores it, and names and tags are made from it."""

    directory: str
    choices: dict[str, str] = field(default_factory=dict)  # config group: option
    overrides: list[str] = field(default_factory=list)
    plugin_folders: list[str] = field(default_factory=list)
    mlflow_parent_id: str | None = None
    axes: list[str] = field(default_factory=list)  # the keys that its sweep varies


@dataclass(frozen=True)
class Job:
    settings: dict[str, Any]
    origin: Origin
    cores: int | None = None  # this run's share of the machine

    @property
    def name(self) -> str:
        """What sets it apart in its sweep comes first, since lists cut long names short."""
        choices, data = self.origin.choices, self.settings.get("data")
        path = data.get("path") if isinstance(data, dict) else None  # it is not yet checked
        subject = PurePath(str(path).removeprefix("bundled:")).stem if path else None
        words = [choices.get("experiment"), subject or choices.get("problem")]
        implied = ("problem=", "experiment=", "data.path=", "tracking", "report=")
        others = [word for word in self.origin.overrides if not word.startswith("seed=")]
        swept = []
        for word in (*others, f"seed={self.settings.get('seed')}"):
            if (key := word.partition("=")[0].lstrip("+")) in self.origin.axes:
                swept.append(_brief(key, word.partition("=")[2]))
            elif key == "seed" or not word.startswith(implied):
                words.append(word)
        return " ".join(dict.fromkeys(word for word in (*swept, *words) if word))


def _brief(key: str, value: str) -> str:
    """A name speaks for itself; a number or a switch needs its key."""
    if key == "data.path":
        return PurePath(value).stem
    named = value[:1].isalpha() and value.lower() not in ("true", "false", "none", "null")
    return value if named else f"{key.rpartition('.')[2]}={value}"


def allow_imports(folders: Iterable[str]) -> None:
    """Let `_target_` find the Python files in the user's config folders."""
    sys.path.extend(folder for folder in folders if folder not in sys.path)

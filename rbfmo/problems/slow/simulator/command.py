"""A command's words, with a design's values in them. No shell ever sees them."""

import os
import re
import shutil
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from rbfmo.config.parts import unknown
from rbfmo.errors import UserError

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_OPTION = re.compile(r"(?s)([\w.-]+=)?(.*)")  # as in --mesh=FILE


class Command:
    def __init__(self, words: Any, variables: Collection[str], home: Path) -> None:
        if not isinstance(words, list) or not words:
            raise UserError(
                f"problem.command: got {words!r}; allowed: a list of the program and each of its "
                'arguments, such as [./sim.sh, "{thickness}"]'
            )
        self._words, self._home = list(map(_word, words)), home
        for word in self._words:
            found = re.fullmatch(r"(?:[\w.-]+=)?\{([\w.:-]+)\}", word)
            if found and found[1] not in (allowed := [*variables, "folder"]):
                raise unknown(f"problem.command: {word} names no variable", found[1], allowed)
        named = {name for word in self._words for name in _PLACEHOLDER.findall(word)}
        self.unnamed = [name for name in variables if name not in named]
        for name in named - {*variables, "folder"}:  # other braces may be the program's own
            if close := get_close_matches(name.lower(), [n.lower() for n in self.unnamed], 1, 0.8):
                raise UserError(f"problem.command: {{{name}}} names no variable; is it {close[0]}?")
        # Python would look for such a module in the working folder, so its name is no path.
        self.runs_module = "python" in Path(self._words[0]).name and "-m" in self._words[1:3]

    def filled(self, design: Mapping[str, Any], folder: Path) -> list[str]:
        values = {"folder": str(folder), **design}
        words: list[str] = []
        for word in self._words:
            whole = _PLACEHOLDER.fullmatch(word)
            if whole and isinstance(array := values.get(whole[1]), np.ndarray):
                words += map(spelled, array.tolist())
                continue
            text = _PLACEHOLDER.sub(lambda found: spelled(values.get(found[1], found[0])), word)
            on_path = not words and os.sep not in text and shutil.which(text)
            module = self.runs_module and len(words) < 4 and words[-1:] == ["-m"]
            words.append(text if on_path or module else self._from_home(text, literal=text == word))
        return words

    def _from_home(self, word: str, *, literal: bool) -> str:
        """A call runs in its own folder, so a path from the run's is made absolute."""
        option, path = _OPTION.fullmatch(word).groups("")  # type: ignore[union-attr]
        full, parent = os.path.join(self._home, path), os.path.dirname(path)
        if parent not in ("", "."):
            is_path = os.path.isdir(os.path.dirname(full))
        elif re.fullmatch(r"[-+]?\d*\.?\d+|", path):  # solvers leave folders called 0 and 0.5
            is_path = False
        else:  # an option such as steel is no path, even beside a folder of that name
            is_path = os.path.exists(full) if literal else "." in path and os.path.exists(full)
        return option + full if is_path else word


def spelled(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return ",".join(map(spelled, value.tolist()))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _word(word: Any) -> str:
    if isinstance(word, Mapping) and list(word.values()) == [None]:  # YAML's reading of a bare {x}
        return f"{{{next(iter(word))}}}"
    if not isinstance(word, str | int | float):
        raise UserError(f"problem.command: got the argument {word!r}; put it in quotes")
    return spelled(word)

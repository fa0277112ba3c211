"""A run's folder is data. Code that it names is imported only if the user names it again."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import yaml

from rbfmo.config.job import allow_imports
from rbfmo.config.parts import locate
from rbfmo.errors import UserError

_SIMULATOR = "problem/simulator"
# A sweep's stored arguments are run again. These cannot load a file or reach Hydra's own
# `_target_`s, its logging or a launcher's shell commands.
_HARMLESS = re.compile(
    r"-m|--multirun|(?:-cn|--config-name)(?:=\w[\w-]*)?|\w[\w-]*"
    r"|[+~]*(?!hydra\b)\w[\w-]*=(?!.*\.\.)[\w,.()\[\]='\" -]*"  # a group, or a key like `seed`
    r"|[+~]*(?!hydra\b)\w[\w-]*\.[\w.-]+(?:=(?s:.*))?|~\w[\w-]*"
    r"|hydra/(?:launcher|sweeper)=\w+|hydra\.mode=\w+|hydra\.(?:run|sweep)\.dir=.*"
    r"|\+*hydra\.(?:launcher|sweeper)\.(?!.*(?:_target_|hydra|params|grids))[\w.]+=[\w.:-]*"
)


@dataclass(frozen=True)
class Trust:
    """What the user has named, for the run or sweep in `stored`."""

    stored: Path
    folders: Sequence[str] = ()
    modules: Sequence[str] = ()
    programs: Sequence[str] = ()
    typed_in: Path = field(default_factory=Path.cwd)

    def check(self, settings: Mapping[str, Any], folders: Sequence[str]) -> None:
        """`folders` are those that the settings' own run had."""
        allow_imports(self.folders)
        if foreign := [name for name in plugins(settings) if not self._covers(name)]:
            raise UserError(
                f"{self.stored} names code that is not rbfmo's: {', '.join(foreign[:3])}. If you "
                f"trust it, add {shlex.join(naming_again(plugins(settings), folders))}"
            )
        if (named := program(settings)) is None:
            return
        if named not in self.programs and not _defined_in(self.folders, named, self.stored):
            raise UserError(
                f"{self.stored} names a program to run. If you trust it, add "
                f"{shlex.join(allowing_again([named], folders, self.stored))}"
            )
        # The folder also names the working directory, which decides what ./sim.sh is.
        homes = [self.typed_in, *(p for f in map(Path, self.folders) for p in (f, f.parent))]
        if Path.cwd() not in (home.resolve() for home in homes):
            raise UserError(f"{self.stored} runs its program from {Path.cwd()}; resume it there")

    def _covers(self, target: str) -> bool:
        package = target.partition(".")[0]
        if package in (module.partition(".")[0] for module in self.modules):
            return True
        # A trusted folder vouches neither for Python's own modules nor for the stored folder.
        spec = find_spec(package) if package.isidentifier() else None
        found = [*(spec.submodule_search_locations or [str(spec.origin)])] if spec else []
        return any(
            any(Path(place).parent == folder for place in found)
            and (
                folder.is_relative_to(self.stored)
                or not folder.joinpath(*target.split(".")).is_relative_to(self.stored)
            )
            for folder in map(Path, self.folders)
        )


def plugins(settings: Mapping[str, Any]) -> list[str]:
    """Every `_target_` but rbfmo's own parts and pymoo's operators, problems and survivals."""
    return [name for name in dict.fromkeys(_targets(settings)) if not _is_own(name)]


def naming_again(
    targets: Sequence[str], folders: Sequence[str], *, every: bool = False
) -> list[str]:
    """The arguments with which `resume` accepts these. A sweep needs `every` folder's YAML."""
    pairs = dict.fromkeys(("--config-dir", folder) for folder in folders if every)
    for package in (target.partition(".")[0] for target in targets):
        homes = [f for f in folders if any(Path(f, package + end).exists() for end in (".py", ""))]
        pairs[("--config-dir", homes[0]) if homes else ("--import", package)] = None
    return [word for pair in pairs for word in pair]


def program(settings: Any) -> str | None:
    """A simulator's command or function, as `--allow` takes it."""
    problem = settings.get("problem") if isinstance(settings, Mapping) else None
    if not isinstance(problem, Mapping) or problem.get("_target_") not in (None, _SIMULATOR):
        return None
    command = problem.get("command") or problem.get("function")
    words = command if isinstance(command, list) else [command]
    return shlex.join(map(str, words)) if command else None


def allowing_again(programs: Sequence[str], folders: Sequence[str], stored: Path) -> list[str]:
    """The arguments with which `resume` runs these."""
    pairs = dict.fromkeys(("--config-dir", folder) for folder in folders if programs)
    pairs |= {("--allow", p): None for p in programs if not _defined_in(folders, p, stored)}
    return [word for pair in pairs for word in pair]


def _defined_in(folders: Sequence[str], named: str, stored: Path) -> bool:
    """Whether one of the user's own YAML files has this very program."""
    places = (Path(folder, group) for folder in folders for group in (".", "experiment", "problem"))
    for file in (file for place in places for file in place.glob("*.yaml")):
        with suppress(OSError, yaml.YAMLError):
            if (
                not file.is_relative_to(stored)
                and program(yaml.safe_load(file.read_bytes())) == named
            ):
                return True
    return False


def split_arguments(arguments: Sequence[str]) -> tuple[list[str], list[str], list[str]]:
    """Of a sweep: its config folders, its other arguments, and those of them that need trust."""
    folders, others, words = [], [], iter(arguments)
    for word in words:
        flag, sign, value = word.partition("=")
        if flag in ("-cd", "--config-dir"):
            folders.append(value if sign else next(words, ""))
        else:
            others.append(word)
    return folders, others, [word for word in others if not _HARMLESS.fullmatch(word)]


def _targets(node: Any) -> Iterator[str]:
    if isinstance(node, Mapping) and "_target_" in node:
        yield str(node["_target_"])
    if isinstance(node, Mapping | list):
        for child in node.values() if isinstance(node, Mapping) else node:
            yield from _targets(child)


def _is_own(target: str) -> bool:
    if not target.startswith(("pymoo.operators.", "pymoo.problems.", "pymoo.algorithms.")):
        return "/" in target  # a name, which only rbfmo's own table can resolve
    from pymoo.core.operator import Operator
    from pymoo.core.problem import Problem
    from pymoo.core.survival import Survival

    part = locate({"_target_": target}, "operators")
    return isinstance(part, type) and issubclass(part, Operator | Problem | Survival)

"""Building a part from its YAML. Its annotations are its schema, so plug-ins are checked too."""

import difflib
import functools
import inspect
import pkgutil
import typing
from collections.abc import Callable, Collection, Mapping
from dataclasses import is_dataclass
from typing import Annotated, Any, TypeVar

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from rbfmo.config.names import NAMES
from rbfmo.errors import UserError, exit_as_failure

T = TypeVar("T")
Node = dict[str, Any]  # a mapping of settings
Probability = Annotated[float, Field(ge=0, le=1)]

_NAMED = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


def build(node: Any, key: str, **offered: Any) -> Any:
    """Make the part that `node["_target_"]` names, with the node's other keys as settings.

    A class is instantiated. A function keeps its positional parameters for later, and gets the
    keyword-only ones now. `offered` values go to the parts that have a parameter of that name.
    """
    target, arguments = prepare(node, key, offered)
    return (
        target(**arguments) if inspect.isclass(target) else functools.partial(target, **arguments)
    )


def prepare(node: Any, key: str, offered: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Return the node's target and its checked arguments, without calling it."""
    target = locate(node, key)
    settings = {name: value for name, value in node.items() if name != "_target_"}
    return target, _arguments(target, settings, key, offered)


def load_settings(kind: type[T], settings: Any, key: str) -> T:
    """Fill a dataclass of settings, with the same checks as for a part."""
    if not isinstance(settings, Mapping):
        keys = ", ".join(f"{key}.{name}" for name in inspect.signature(kind).parameters)
        raise UserError(f"{key}: got {settings!r}; allowed: the keys {keys}")
    return kind(**_arguments(kind, settings, key, {}))


def unknown(what: str, name: object, allowed: Collection[str]) -> UserError:
    close = difflib.get_close_matches(str(name), list(allowed), n=1)
    hint = f" (did you mean {close[0]}?)" if close else ""
    return UserError(f"{what}{hint}; allowed: {', '.join(allowed) or 'none'}")


def locate(node: Any, key: str) -> Any:
    """Return what `node["_target_"]` names: one of rbfmo's parts, or `module.name`."""
    if not isinstance(node, Mapping) or "_target_" not in node:
        raise UserError(f"{key}: expected a mapping with a `_target_`, got {node!r}")
    if "/" in (name := str(node["_target_"])):
        if name not in NAMES:
            alike = [own for own in NAMES if own.split("/")[0] == name.split("/")[0]]
            raise unknown(f"{key}._target_: rbfmo has no part {name!r}", name, alike or NAMES)
        return pkgutil.resolve_name(NAMES[name])
    path, _, attribute = name.rpartition(".")
    if not all(part.isidentifier() for part in (*path.split("."), attribute)):
        raise UserError(f"{key}._target_: got {name!r}; allowed: a part's name, or module.name")
    try:
        with exit_as_failure():
            module = pkgutil.resolve_name(f"{path}:")
    except ModuleNotFoundError as error:
        if not f"{path}.".startswith(f"{error.name}."):
            raise  # the plug-in itself imports something that is missing
        raise UserError(
            f"{key}._target_: no module {error.name!r}; put it in the folder given to --config-dir"
        ) from None
    if not hasattr(module, attribute):
        own = [n for n, value in vars(module).items() if getattr(value, "__module__", "") == path]
        raise unknown(f"{key}._target_: {path} has no {attribute!r}", attribute, own)
    return getattr(module, attribute)


def _arguments(
    target: Any, settings: Mapping[str, Any], key: str, offered: Mapping[str, Any]
) -> dict[str, Any]:
    parameters = inspect.signature(target).parameters.values()
    kinds = _NAMED if inspect.isclass(target) else _NAMED[1:]
    named = {p.name: p for p in parameters if p.kind in kinds}
    open_ended = any(p.kind is inspect.Parameter.VAR_KEYWORD for p in parameters)
    arguments = {name: value for name, value in offered.items() if name in named}
    allowed = [name for name in named if name not in arguments]
    prefix = f"{key}." if key else ""
    for name, value in settings.items():
        if value is None:  # null asks for the default
            continue
        if name not in allowed and not open_ended:
            raise unknown(f"{prefix}{name}: no such setting", name, allowed)
        arguments[name] = _checked(value, _annotations(target).get(name, Any), f"{prefix}{name}")
    for name, parameter in named.items():
        if name not in arguments and parameter.default is inspect.Parameter.empty:
            raise UserError(f"{prefix}{name}: this setting is required")
    return arguments


@functools.cache
def _annotations(target: Any) -> dict[str, Any]:
    holder = target.__init__ if inspect.isclass(target) and not is_dataclass(target) else target
    try:
        return typing.get_type_hints(holder, include_extras=True)
    except NameError:  # a type imported only for type checkers
        return {}


def _checked(value: Any, annotation: Any, key: str) -> Any:
    is_part = annotation is Any or typing.get_origin(annotation) is Callable
    if is_part and isinstance(value, Mapping) and "_target_" in value:
        return build(value, key)
    if isinstance(annotation, type) and is_dataclass(annotation):
        return load_settings(annotation, value, key)
    config = ConfigDict(
        arbitrary_types_allowed=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )
    try:
        return TypeAdapter(annotation, config=config).validate_python(value)
    except ValidationError as error:
        reasons = dict.fromkeys(fault["msg"].removeprefix("Input ") for fault in error.errors())
        raise UserError(
            f"{key}: {', or '.join(reasons)}; got {value!r}{_hint(error, key)}"
        ) from None


def _hint(error: ValidationError, key: str) -> str:
    fault = error.errors()[0]
    if fault["type"] == "string_type" and isinstance(fault["input"], bool):
        return ". YAML reads a bare yes, no, on or off as true or false: quote it"
    if fault["type"] == "dict_type" and "." not in key:
        return f". In YAML, an option is chosen under `defaults`, as `- override /{key}: NAME`"
    return ""

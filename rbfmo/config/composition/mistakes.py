"""Hydra's errors as one line, and ours past Hydra."""

import re

import yaml
from hydra.errors import HydraException
from omegaconf.errors import OmegaConfBaseException

MISTAKES = (HydraException, OmegaConfBaseException, yaml.YAMLError)


class Failure(BaseException):
    """Carries an error past Hydra, which would add a line to it or turn it into a warning."""


def explain(error: BaseException) -> str:
    """Hydra's message in one line. For an unknown key, with the keys that exist beside it."""
    cause = error.__cause__ or error
    if (
        isinstance(cause, OmegaConfBaseException)
        and "is not in struct" in str(cause)
        and cause.parent_node
    ):
        from rbfmo.config.parts import unknown

        allowed = [str(key) for key in cause.parent_node if key not in ("_target_", "hydra")]
        if not allowed:
            group = str(cause.full_key).rpartition(".")[0]
            return f"{cause.full_key}: the chosen {group} has no such setting; run that one apart"
        hint = unknown(f"{cause.full_key}: no such setting", cause.key, allowed)
        return f"{hint} (a key that a part accepts but its YAML omits is added with +)"
    text = " ".join(
        str(part).split("Config search path")[0] for part in dict.fromkeys((error, cause))
    )
    text = re.sub(r"(reference|object)_type=.*|See https://\S+ for details", "", text)
    if (
        "LexerNoViable" in text
        or "mismatched input" in text
        or "no viable" in text
        or "missing EQUAL" in text
    ):
        text += (
            " Settings are KEY=VALUE. Text with symbols needs quotes that the shell passes on, "
            "as in \"KEY='a=b'\". See rbfmo --help."
        )
    return " ".join(text.split())

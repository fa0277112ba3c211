"""The two methods' settings."""

from dataclasses import dataclass

from surrogate.designs import DESIGNS
from surrogate.errors import TuningError

_ACTIVATIONS = ("tanh", "logistic", "gaussian", "linear")


@dataclass(frozen=True, kw_only=True)
class IteratedSettings:
    samples: int = 10  # Sobol points before the first fit

    def __post_init__(self) -> None:
        _at_least(self, samples=2)


@dataclass(frozen=True, kw_only=True)
class PaperSettings:
    design: str = "grid"
    samples: int | None = None  # default: all of the budget that the descents leave
    hidden: int = 9
    activation: str = "tanh"
    output_activation: str = "linear"
    min_r2: float = 0.9  # on held-out points; below it, sampling goes on while budget remains
    descents: int = 10

    def __post_init__(self) -> None:
        _at_least(self, samples=5, hidden=1, descents=1)
        for name, allowed in (
            ("design", DESIGNS),
            ("activation", _ACTIVATIONS),
            ("output_activation", _ACTIVATIONS),
        ):
            if getattr(self, name) not in allowed:
                raise TuningError(
                    f"{name}: got {getattr(self, name)!r}; allowed: {', '.join(allowed)}"
                )


def _at_least(settings: object, **limits: int) -> None:
    for name, limit in limits.items():
        if (value := getattr(settings, name)) is not None and not (
            isinstance(value, int) and value >= limit
        ):
            raise TuningError(f"{name}: got {value!r}; allowed: whole numbers from {limit}")

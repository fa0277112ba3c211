"""The error to expect, beside the baselines on the same rows, in words and as metrics."""

from dataclasses import dataclass

from rbfmo.learning.promise import Promise
from rbfmo.reporting.outcome import Section

_WORTHWHILE = 0.97  # of the better baseline's error
_WIDE = 2.0  # times the promised error


@dataclass(frozen=True)
class Errors:
    """Of the recommended model and of both baselines, in the target's units."""

    rows: int
    model: float
    linear: float
    constant: float


@dataclass(frozen=True)
class Verdict:
    promise: Promise
    held_out: Errors
    test: Errors | None
    method: str  # how the rows were held out
    target: str
    scale: float | None  # for a number, its standard deviation

    def metrics(self) -> dict[str, float]:
        """A number's errors are NRMSEs, except those with `rmse` in their names."""
        errors = {
            "validation_low": self.promise.low,
            "validation_high": self.promise.high,
            "linear_validation_error": self.held_out.linear,
            "constant_error": self.held_out.constant,
        }
        rmse = {"validation_rmse_low": self.promise.low, "validation_rmse_high": self.promise.high}
        if self.test:
            errors["test_error"] = rmse["test_rmse"] = self.test.model
            errors |= {
                "linear_test_error": self.test.linear,
                "constant_test_error": self.test.constant,
            }
        if self.scale is None:
            return errors
        return {name: error / self.scale for name, error in errors.items()} | rmse

    def section(self) -> Section:
        promise, held = self.promise, self.held_out
        figure = f"a mean cost of {_number(promise.error)} per row"
        if self.scale is not None:
            figure = (
                f"an RMSE of {_number(promise.error)} in {self.target} "
                f"(NRMSE {promise.error / self.scale:.3g})"
            )
        lines = [
            f"On new rows, expect {figure}, probably between {_number(promise.low)} and "
            f"{_number(promise.high)}.",
            f"This comes from {held.rows:,} {self.method}. On those, models of this size "
            f"have {_number(held.model)}, {_baselines(held)}",
        ]
        if self.scale is not None and promise.high > _WIDE * promise.error > 1e-6 * self.scale:
            lines.append("The range is wide, because a few rows carry much of the variation.")
        if held.model >= _WORTHWHILE * held.constant:
            lines.append("The model gains little or nothing over the constant.")
        elif held.model >= _WORTHWHILE * held.linear and self.scale is not None:
            lines.append("The model gains little or nothing over the linear one.")
        if self.test:
            lines.append(
                f"On the {self.test.rows:,} test rows, which played no part, the model has "
                f"{_number(self.test.model)}, {_baselines(self.test)}"
            )
        return Section("Error to expect", "\n".join(lines))


def _baselines(errors: Errors) -> str:
    return f"a linear model {_number(errors.linear)} and a constant {_number(errors.constant)}."


def _number(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"

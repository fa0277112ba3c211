"""What the tuner raises for a problem that its user can mend."""

from importlib.util import find_spec


class TuningError(ValueError):
    pass


def require_torch() -> None:
    if find_spec("torch") is None:
        raise TuningError(
            "the tuner needs PyTorch: run `pip install torch`, "
            "or install rbfmo with its [tune] extra"
        )

"""Users' text made safe to print, and numbers made short."""

import re

# Escape sequences and direction marks could repaint or reorder what a terminal shows.
CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def printable(text: str) -> str:
    return re.sub(CONTROL, "\ufffd", text)


def rounded(value: float, digits: int = 3) -> str:
    """A number as a person would say it."""
    short = float(f"{value:.{digits}g}")
    return f"{short:,.0f}" if 10 ** (digits - 1) <= abs(short) < 1e12 else f"{short:.{digits}g}"

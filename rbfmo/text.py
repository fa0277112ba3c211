"""Users' text, made safe to print."""

import re

# Escape sequences and direction marks could repaint or reorder what a terminal shows.
CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def printable(text: str) -> str:
    return re.sub(CONTROL, "\ufffd", text)

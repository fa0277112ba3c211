"""The `rbfmo` command. Each command imports its libraries when it runs, to keep start-up short."""

import os
import pkgutil
import signal
import sys
from typing import Any, NoReturn

from rbfmo.cli.help import help_text
from rbfmo.cli.options import parser
from rbfmo.errors import UserError
from rbfmo.memory import tune_memory
from rbfmo.text import printable

_COMMANDS = {
    "predict": "rbfmo.cli.models:predict",
    "explain": "rbfmo.cli.models:explain",
    "score": "rbfmo.cli.models:score",
    "export": "rbfmo.cli.models:export",
    "compare": "rbfmo.cli.results:compare",
    "resume": "rbfmo.cli.resuming:resume",
    "ui": "rbfmo.cli.results:ui",
}
_WITH_SETTINGS = {"predict": "settings", "score": "settings", "resume": "changes"}


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so it saves, as Ctrl-C does
    tune_memory()
    arguments = sys.argv[1:]
    try:
        if arguments and arguments[0] in _COMMANDS:
            options = _options(arguments)
            pkgutil.resolve_name(_COMMANDS[options.pop("command")])(**options)
        elif {"--help", "-h"} & set(arguments):
            print(help_text())
        elif arguments and arguments[0].isalpha():
            raise UserError(
                f"{arguments[0]}: no such command; allowed: {', '.join(_COMMANDS)}, "
                "or settings as KEY=VALUE. See rbfmo --help"
            )
        else:
            from rbfmo.cli.running import run

            run(arguments)
    except BrokenPipeError:  # as in `rbfmo predict ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except UserError as error:
        _fail(str(error))
    except OSError as error:
        if error.errno is None:
            raise
        _fail(f"{error.strerror}: {error.filename}" if error.filename else str(error.strerror))
    except KeyboardInterrupt:
        sys.exit(130)
    finally:  # nothing is left to save, and an exception while Python exits would be a traceback
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)


def _fail(message: str) -> NoReturn:
    sys.exit(f"error: {printable(' '.join(message.splitlines()))}")


def _options(arguments: list[str]) -> dict[str, Any]:
    if arguments[0] not in _WITH_SETTINGS:
        return vars(parser().parse_args(arguments))
    options, others = parser().parse_known_args(arguments)  # settings may follow a flag
    if arguments[0] != "resume" and any(other.startswith("-") for other in others):
        parser().parse_args(arguments)  # to report it
    key = _WITH_SETTINGS[arguments[0]]
    return vars(options) | {key: [*vars(options)[key], *others]}

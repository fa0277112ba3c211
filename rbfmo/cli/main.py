"""The `rbfmo` command. Each command imports its libraries when it runs, to keep start-up short."""

import argparse
import os
import pkgutil
import signal
import sys
from pathlib import Path
from typing import Any, NoReturn

from rbfmo.cli.help import help_text
from rbfmo.errors import UserError
from rbfmo.garbage import collect_seldom
from rbfmo.text import printable

_COMMANDS = {
    "predict": "rbfmo.cli.models:predict",
    "export": "rbfmo.cli.models:export",
    "compare": "rbfmo.cli.results:compare",
    "resume": "rbfmo.cli.resuming:resume",
    "ui": "rbfmo.cli.results:ui",
}


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so it saves, as Ctrl-C does
    collect_seldom()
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
    if arguments[0] != "resume":
        return vars(_parser().parse_args(arguments))
    options, others = _parser().parse_known_args(arguments)  # settings may follow a flag
    return vars(options) | {"changes": [*options.changes, *others]}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="rbfmo")
    commands = parser.add_subparsers(dest="command")

    command = commands.add_parser("predict", description="Score a table; writes CSV to stdout.")
    command.add_argument("model", type=Path, help="a run's model.json, or a file in its models/")
    command.add_argument("file", type=Path, help="CSV, TSV, text, Excel or Parquet")
    command.add_argument(
        "settings", nargs="*", metavar="data.KEY=VALUE", help="such as data.sheet=2024"
    )
    command.add_argument("--coverage", type=float, help="of the columns low and high; default: 0.9")

    command = commands.add_parser("export", description="Write a model as source code to stdout.")
    command.add_argument("model", type=Path)
    command.add_argument("--to", required=True, choices=("python", "c", "sql"), dest="language")
    command.add_argument("--name", help="in C, the start of every symbol, as in NAME_predict")
    command.add_argument("--float32", action="store_true", help="in C, single precision")

    command = commands.add_parser("compare", description="Compare the variants of a sweep.")
    command.add_argument("folder", type=Path)
    command.add_argument(
        "--baseline", metavar="VARIANT", help="such as algorithm=nsga2; default: the first variant"
    )

    command = commands.add_parser("resume", description="Continue or extend a run or a sweep.")
    command.add_argument("folder", type=Path)
    command.add_argument(
        "changes", nargs="*", metavar="KEY=VALUE", help="such as search.generations=200"
    )
    trusted: dict[str, Any] = {"action": "append", "default": []}
    command.add_argument(
        "-cd", "--config-dir", dest="folders", help="your plug-ins and YAML, again", **trusted
    )
    command.add_argument(
        "--import", dest="modules", help="an installed package that the run names", **trusted
    )
    command.add_argument(
        "--allow", dest="programs", help="a simulator's command or function, again", **trusted
    )

    command = commands.add_parser("ui", description="Open MLflow on this folder's runs.")
    command.add_argument("--port", type=int, default=5000)
    return parser

"""The arguments of each command but a run, whose settings Hydra reads."""

import argparse
from pathlib import Path
from typing import Any


def _model_file(text: str) -> Path:
    return Path(text, "model.json") if Path(text).is_dir() else Path(text)


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(prog="rbfmo")
    commands = root.add_subparsers(dest="command")

    def on_a_model(name: str, description: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, description=description)
        command.add_argument("model", type=_model_file, help="a model's file, or a run's folder")
        return command

    def on_a_table(name: str, description: str, **file: Any) -> argparse.ArgumentParser:
        command = on_a_model(name, description)
        command.add_argument("file", type=Path, help="CSV, TSV, text, Excel or Parquet", **file)
        command.add_argument(
            "settings", nargs="*", metavar="data.KEY=VALUE", help="such as data.sheet=2024"
        )
        return command

    command = on_a_table("predict", "Predict a table's rows; writes CSV to stdout.")
    command.add_argument("--coverage", type=float, help="of the columns low and high; default: 0.9")

    on_a_table(
        "explain",
        "Say what a model has found or, with a file, each row's reasons as CSV.",
        nargs="?",
    )

    command = on_a_table("score", "Check a model on a table that has the target.")
    command.add_argument("--json", action="store_true", dest="as_json", help="figures for a script")

    command = on_a_model("export", "Write a model as source code, or as a workbook.")
    languages = ("python", "c", "sql", "excel")
    command.add_argument("--to", required=True, choices=languages, dest="language")
    command.add_argument("--output", type=Path, metavar="FILE", help="default: stdout")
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
    return root

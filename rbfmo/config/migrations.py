"""Bringing what earlier releases stored up to date. A file is changed only when its run goes on."""

import hashlib
from collections.abc import Mapping
from typing import Any

# Version 0.1 stored each part as the path of its code.
_PATHS = {
    "rbfmo.rbf.problem.NetworkProblem": "problem/networks",
    "rbfmo.rbf.f2.F2": "problem/f2",
    "rbfmo.rules.problem.RulesProblem": "problem/rule_lists",
    "rbfmo.rules.paper.RuleSystems": "problem/rule_systems",
    "rbfmo.evolution.vectors.Catalogue": "problem/pymoo",
    "rbfmo.rbf.memetic.greedy": "network/greedy",
    "rbfmo.rbf.memetic.greedy_round": "network/greedy_round",
    "rbfmo.rbf.memetic.Refine": "network/refine",
    "rbfmo.rbf.memetic.replace_unit": "network/replace_unit",
    "rbfmo.rbf.memetic.shake_unit": "network/shake_unit",
    "rbfmo.rbf.growth.borrow_unit": "network/borrow_unit",
    "rbfmo.rbf.growth.grow_row": "network/grow_row",
    "rbfmo.rbf.growth.grow_terms": "network/grow_terms",
    "rbfmo.rbf.growth.grow_unit": "network/grow_unit",
    "rbfmo.rbf.pruning.drop_terms": "network/drop_terms",
    "rbfmo.rbf.pruning.drop_unit": "network/drop_unit",
    "rbfmo.rbf.paper.AddBestUnit": "network/add_best_unit",
    "rbfmo.rbf.paper.Clustered": "network/clustered",
    "rbfmo.rbf.paper.add_unit": "network/add_unit",
    "rbfmo.rbf.paper.change_radius": "network/change_radius",
    "rbfmo.rbf.paper.delete_unit": "network/delete_unit",
    "rbfmo.rbf.paper.exchange_unit": "network/exchange_unit",
    "rbfmo.rbf.paper.move_centre": "network/move_centre",
    "rbfmo.rbf.paper.random_network": "network/random_network",
    "rbfmo.rules.operators.add_condition": "rules/add_condition",
    "rbfmo.rules.operators.add_rule": "rules/add_rule",
    "rbfmo.rules.operators.borrow_rule": "rules/borrow_rule",
    "rbfmo.rules.operators.drop_condition": "rules/drop_condition",
    "rbfmo.rules.operators.drop_rule": "rules/drop_rule",
    "rbfmo.rules.operators.grown_lists": "rules/grown_lists",
    "rbfmo.rules.operators.hoist_condition": "rules/hoist_condition",
    "rbfmo.rules.operators.move_rule": "rules/move_rule",
    "rbfmo.rules.operators.replace_condition": "rules/replace_condition",
    "rbfmo.rules.operators.tidy": "rules/tidy",
    "rbfmo.rules.operators.tune_threshold": "rules/tune_threshold",
    "rbfmo.rules.paper.MutateSystem": "rules/mutate_system",
    "rbfmo.rules.paper.random_system": "rules/random_system",
    "rbfmo.rules.paper.swap_rules": "rules/swap_rules",
    "rbfmo.evolution.topology.listed": "topology/edges",
    "rbfmo.evolution.topology.full": "topology/full",
    "rbfmo.evolution.topology.isolated": "topology/none",
    "rbfmo.evolution.topology.ring": "topology/ring",
    "rbfmo.evolution.topology.star": "topology/star",
    "rbfmo.evolution.topology.torus": "topology/torus",
    "rbfmo.evolution.migration.Never": "migration/none",
    "rbfmo.evolution.migration.OnStall": "migration/on_stall",
    "rbfmo.evolution.migration.Periodic": "migration/periodic",
    "rbfmo.evolution.migration.best_members": "emigrants/best",
    "rbfmo.evolution.migration.random_members": "emigrants/random",
    "rbfmo.evolution.migration.survival": "replacement/survival",
    "rbfmo.evolution.engines.processes.Processes": "engine/processes",
    "rbfmo.evolution.engines.ray.Ray": "engine/ray",
    "rbfmo.evolution.engines.serial.Serial": "engine/serial",
    "rbfmo.runs.tracking.mlflow.Mlflow": "tracking/mlflow",
    "rbfmo.runs.tracking.base.Tracking": "tracking/none",
}


def with_names(node: Any) -> Any:
    """Return settings in which every part of rbfmo's goes by its name."""
    if not isinstance(node, Mapping):
        return node
    return {
        key: _PATHS.get(str(value), value) if key == "_target_" else with_names(value)
        for key, value in node.items()
    }


def run_settings(stored: Mapping[str, Any]) -> dict[str, Any]:
    settings: dict[str, Any] = with_names(stored)
    data = settings.get("data")
    if isinstance(data, dict) and data.get("path") and "keep" not in data:
        data["keep"] = True  # its genomes were bred on every column and cell
        data["missing"] = ["", "?", "na", "n/a", "#n/a", "nan", "null", "<na>", "nat"]  # no ticks
    return settings


def settings_hash(problem: Mapping[str, Any]) -> str:
    """What identifies a problem that has no data. It does not depend on how its part is spelled."""
    paths = {name: path for path, name in _PATHS.items()}
    spelled = {**problem, "_target_": paths.get(problem["_target_"], problem["_target_"])}
    return hashlib.sha256(repr(sorted(spelled.items())).encode()).hexdigest()[:16]


def model_file(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Version 2 added the task and the promise. Version 1 has no shares, and predicts as it did."""
    data = dict(stored)
    if data["format_version"] == 1:
        data["task"] = {"kind": "numbers"}
        for column in (*data["schema"]["inputs"], data["schema"]["target"]):
            column["decimal"] = "," if column.pop("decimal_comma", False) else None
        if data["kind"] == "rules":
            data["task"] = {"kind": "classes", "labels": data.pop("classes")}
            data["counts"] = [rule["counts"] for rule in data["rules"]]
            data["rules"] = [(rule["if"], rule["then"]) for rule in data["rules"]]
    return data

"""Opening a model file of any kind."""

from pathlib import Path

from rbfmo.errors import UserError
from rbfmo.rbf.model import NetworkModel
from rbfmo.rules.model import RuleModel
from rbfmo.storage import reading
from rbfmo.tabular.model import VERSION, TableModel

_KINDS: dict[str, type[TableModel]] = {model.kind: model for model in (NetworkModel, RuleModel)}


def load_model(path: str | Path) -> TableModel:
    """Read a model's JSON. Nothing in the file is executed."""
    with reading(Path(path).expanduser(), "model", VERSION) as data:
        if data["kind"] not in _KINDS:
            raise UserError(
                f"{path} holds a model of kind {data['kind']!r}; "
                f"this rbfmo knows {', '.join(_KINDS)}"
            )
        return _KINDS[data["kind"]].from_json(data)

"""The pyfunc that MLflow stores with a run. It imports nothing from rbfmo."""

import runpy
from typing import Any

import numpy as np
import pandas as pd
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel


class ExportedModel(PythonModel):
    def load_context(self, context: Any) -> None:
        self._predict = runpy.run_path(context.artifacts["source"])["predict"]

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> Any:
        frame = pd.DataFrame(model_input).astype(object)
        rows = frame.where(frame.notna(), None).to_dict("records")
        return np.array([self._predict(row) for row in rows])


set_model(ExportedModel())

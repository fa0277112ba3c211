_target_: rbfmo.runs.tracking.mlflow.Mlflow
experiment: rbfmo

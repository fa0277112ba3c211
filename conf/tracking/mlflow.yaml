_target_: tracking/mlflow
experiment: ${oc.env:MLFLOW_EXPERIMENT_NAME,rbfmo}

_target_: tracking/mlflow
experiment: rbfmo

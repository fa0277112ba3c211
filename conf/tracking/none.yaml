_target_: rbfmo.runs.tracking.base.Tracking

"""Networks of Gaussian units: their form, fitting, operators, estimator and exports."""

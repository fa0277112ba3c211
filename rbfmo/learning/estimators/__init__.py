"""The scikit-learn estimators. They search exactly as the command line does."""

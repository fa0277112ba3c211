"""Problems to optimise: the base classes of plug-ins, and those of pymoo."""

"""Problems to optimise: the base class of plug-ins, and those of pymoo."""

"""`problem=simulator`: an outside program as the objective."""

"""Where the work runs. An engine never changes a result."""

"""One run from its config to its folder, and what is built on runs: sweeps, tracking, reports."""

"""Many checks: sweeps, their findings, and the corpus."""

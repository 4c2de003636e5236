"""Sweeps: the plan, the workers and the run store."""

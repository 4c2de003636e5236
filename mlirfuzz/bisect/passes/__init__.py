"""Bisecting the passes of MLIR, by interpreting the IR that the compiler prints after each."""

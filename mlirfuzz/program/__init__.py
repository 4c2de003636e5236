"""The one model of a tensor program, and its translation to and from MLIR."""

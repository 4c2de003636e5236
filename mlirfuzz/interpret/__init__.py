"""An interpreter for the IR that IREE prints, which computes with the oracle's kernels."""

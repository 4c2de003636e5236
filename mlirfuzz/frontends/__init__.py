"""Programs as torch, ONNX, StableHLO and TOSA write them."""

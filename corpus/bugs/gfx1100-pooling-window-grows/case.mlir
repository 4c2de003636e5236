// mlirfuzz: mismatch (emulated) on IREE 3.14.0: result 0[0, 0, 0, 0]: expected 0.0, got 1.0; 1 of 1 elements wrong
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x3x1xf32=0 0 1
// mlirfuzz-input: 1x1x1x1xf32=0
func.func @main(%arg0: tensor<?x1x3x1xf32>, %arg1: tensor<?x1x1x1xf32>) -> tensor<?x1x1x1xf32> {
  %0 = tensor.empty() : tensor<2x1xf32>
  %1 = linalg.pooling_nchw_max {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %0 : tensor<?x1x3x1xf32>, tensor<2x1xf32>) outs(%arg1 : tensor<?x1x1x1xf32>) -> tensor<?x1x1x1xf32>
  return %1 : tensor<?x1x1x1xf32>
}

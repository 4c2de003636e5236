// mlirfuzz: mismatch (emulated) on IREE 3.14.0: result 0[0, 0, 0, 0, 0]: expected 1, got 0; 1 of 1 elements wrong: all zero
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x32x5x1xi32=0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 1
// mlirfuzz-input: 1x1x32x3x1xi32=0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1
// mlirfuzz-input: 1x1x1x1x1xi32=0
func.func @main(%arg0: tensor<1x1x32x5x1xi32>, %arg1: tensor<1x1x32x3x1xi32>, %arg2: tensor<1x1x1x1x1xi32>) -> tensor<1x1x1x1x1xi32> {
  %0 = linalg.conv_2d_ngchw_gfchw {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1 : tensor<1x1x32x5x1xi32>, tensor<1x1x32x3x1xi32>) outs(%arg2 : tensor<1x1x1x1x1xi32>) -> tensor<1x1x1x1x1xi32>
  return %0 : tensor<1x1x1x1x1xi32>
}

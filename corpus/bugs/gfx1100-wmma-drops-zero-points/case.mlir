// mlirfuzz: mismatch (emulated) on IREE 3.14.0: result 0[0, 0, 1, 0]: expected -1, got 0; 2 of 4 elements wrong: only the last index of dim 2, all zero
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x3x1xi8=0 0 1
// mlirfuzz-input: 2x1x2x1xi8=0 0 0 0
// mlirfuzz-input: 1x1x2x2xi32=0 0 0 0
func.func @main(%arg0: tensor<1x1x3x1xi8>, %arg1: tensor<2x1x2x1xi8>, %arg2: tensor<1x1x2x2xi32>) -> tensor<1x1x2x2xi32> {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %2 = linalg.conv_2d_nhwc_fhwc_q {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1, %0, %1 : tensor<1x1x3x1xi8>, tensor<2x1x2x1xi8>, i32, i32) outs(%arg2 : tensor<1x1x2x2xi32>) -> tensor<1x1x2x2xi32>
  return %2 : tensor<1x1x2x2xi32>
}

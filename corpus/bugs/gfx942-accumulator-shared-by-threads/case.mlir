// mlirfuzz: mismatch (emulated) on IREE 3.14.0: result 0[0, 0, 0, 5]: expected 0, got 1; 8 of 66 elements wrong: all 1
// mlirfuzz-target: gfx942
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx942 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x3x3x1xi32=0 0 0 0 0 0 0 0 0
// mlirfuzz-input: 3x1x1x22xi32=0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// mlirfuzz-input: 1x1x3x22xi32=0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1
func.func @main(%arg0: tensor<1x3x3x1xi32>, %arg1: tensor<3x1x1x22xi32>, %arg2: tensor<1x1x3x22xi32>) -> tensor<1x1x3x22xi32> {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %2 = linalg.conv_2d_nhwc_hwcf_q {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1, %0, %1 : tensor<1x3x3x1xi32>, tensor<3x1x1x22xi32>, i32, i32) outs(%arg2 : tensor<1x1x3x22xi32>) -> tensor<1x1x3x22xi32>
  return %2 : tensor<1x1x3x22xi32>
}

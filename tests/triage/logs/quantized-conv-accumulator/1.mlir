// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
func.func @main(%arg0: tensor<2x6x8x3xi64>, %arg1: tensor<1x1x3xi64>, %arg2: tensor<2x3x4x3xi32>) -> tensor<2x3x4x3xi32> {
  %0 = arith.constant -128 : i32
  %1 = arith.constant 7 : i32
  %2 = linalg.depthwise_conv_2d_nhwc_hwc_q {strides = dense<[2, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1, %0, %1 : tensor<2x6x8x3xi64>, tensor<1x1x3xi64>, i32, i32) outs(%arg2 : tensor<2x3x4x3xi32>) -> tensor<2x3x4x3xi32>
  return %2 : tensor<2x3x4x3xi32>
}

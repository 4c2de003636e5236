// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
func.func @main(%arg0: tensor<1x1x1x1x2xf32>, %arg1: tensor<1x1x1x1x1xf32>, %arg2: tensor<1x1x1x1x3xf32>) -> tensor<1x1x1x1x1xf32> {
  %0 = linalg.conv_2d_ngchw_gfchw {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg2, %arg0 : tensor<1x1x1x1x3xf32>, tensor<1x1x1x1x2xf32>) outs(%arg1 : tensor<1x1x1x1x1xf32>) -> tensor<1x1x1x1x1xf32>
  return %0 : tensor<1x1x1x1x1xf32>
}

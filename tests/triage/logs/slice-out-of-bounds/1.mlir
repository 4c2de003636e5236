// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
func.func @main(%arg0: tensor<?x6x?x64xf32>, %arg1: tensor<4x1x64xf32>) -> tensor<?x1x?x64xf32> {
  %0 = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %s0 = tensor.dim %arg0, %c0 : tensor<?x6x?x64xf32>
  %c2 = arith.constant 2 : index
  %s1 = tensor.dim %arg0, %c2 : tensor<?x6x?x64xf32>
  %1 = tensor.empty(%s0, %s1) : tensor<?x1x?x64xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<?x1x?x64xf32>) -> tensor<?x1x?x64xf32>
  %3 = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<[3, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1 : tensor<?x6x?x64xf32>, tensor<4x1x64xf32>) outs(%2 : tensor<?x1x?x64xf32>) -> tensor<?x1x?x64xf32>
  return %3 : tensor<?x1x?x64xf32>
}

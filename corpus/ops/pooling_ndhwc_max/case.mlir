// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x4x3x1x3xf32=64 -120 240 112 -4 156 -144 -224 -248 -156 -28 220 -112 108 -64 252 -172 -132 104 8 -120 -152 -88 -116 92 -220 -100 -180 12 -188 -252 44 136 204 -168 -28
func.func @main(%arg0: tensor<1x4x3x1x3xf32>) -> tensor<1x3x1x1x3xf32> {
  %0 = tensor.empty() : tensor<2x3x1xf32>
  %1 = arith.constant 0xFF800000 : f32
  %2 = tensor.empty() : tensor<1x3x1x1x3xf32>
  %3 = linalg.fill ins(%1 : f32) outs(%2 : tensor<1x3x1x1x3xf32>) -> tensor<1x3x1x1x3xf32>
  %4 = linalg.pooling_ndhwc_max {strides = dense<[1, 1, 1]> : tensor<3xi64>, dilations = dense<[1, 1, 1]> : tensor<3xi64>}
      ins(%arg0, %0 : tensor<1x4x3x1x3xf32>, tensor<2x3x1xf32>) outs(%3 : tensor<1x3x1x1x3xf32>) -> tensor<1x3x1x1x3xf32>
  return %4 : tensor<1x3x1x1x3xf32>
}

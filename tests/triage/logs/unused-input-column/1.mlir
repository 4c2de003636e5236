// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
func.func @main(%arg0: tensor<1x4x48xi32>, %arg1: tensor<1x1x48xi32>) -> tensor<1x1x48xi32> {
  %0 = tensor.empty() : tensor<3xi32>
  %1 = linalg.pooling_nwc_min_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%arg0, %0 : tensor<1x4x48xi32>, tensor<3xi32>) outs(%arg1 : tensor<1x1x48xi32>) -> tensor<1x1x48xi32>
  return %1 : tensor<1x1x48xi32>
}

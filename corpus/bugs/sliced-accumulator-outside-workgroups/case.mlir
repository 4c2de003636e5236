// mlirfuzz: compile-error on IREE 3.14.0: VerifyWorkgroupDistributionPass: 'linalg.generic' op write affecting operations on global resources are restricted to workgroup distributed contexts.
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x2x2x1x1xi32=-2033749601 1281962364 767405004 1289984716
// mlirfuzz-input: 1x3x1x1x1xi32=612502652 1448442740 1854937222
func.func @main(%arg0: tensor<1x2x2x1x1xi32>, %arg1: tensor<1x3x1x1x1xi32>) -> tensor<1x2x1x1x1xi32> {
  %0 = tensor.empty() : tensor<1x2x1xi32>
  %1 = tensor.extract_slice %arg1[0, 0, 0, 0, 0] [1, 2, 1, 1, 1] [1, 1, 1, 1, 1] : tensor<1x3x1x1x1xi32> to tensor<1x2x1x1x1xi32>
  %2 = linalg.pooling_ndhwc_max {strides = dense<[1, 1, 1]> : tensor<3xi64>, dilations = dense<[1, 1, 1]> : tensor<3xi64>}
      ins(%arg0, %0 : tensor<1x2x2x1x1xi32>, tensor<1x2x1xi32>) outs(%1 : tensor<1x2x1x1x1xi32>) -> tensor<1x2x1x1x1xi32>
  return %2 : tensor<1x2x1x1x1xi32>
}

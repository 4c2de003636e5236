// mlirfuzz: mismatch on IREE 3.14.0: result 0[0, 0, 0]: expected 3.0, got 1.0; 2 of 2 elements wrong
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
func.func @main() -> tensor<1x1x2xf32> {
  %0 = arith.constant 1.0 : f32
  %1 = tensor.empty() : tensor<1x1x4xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<1x1x4xf32>) -> tensor<1x1x4xf32>
  %3 = tensor.empty() : tensor<3xf32>
  %4 = arith.constant 0.0 : f32
  %5 = tensor.empty() : tensor<1x1x2xf32>
  %6 = linalg.fill ins(%4 : f32) outs(%5 : tensor<1x1x2xf32>) -> tensor<1x1x2xf32>
  %7 = linalg.pooling_ncw_sum {strides = dense<[1]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%2, %3 : tensor<1x1x4xf32>, tensor<3xf32>) outs(%6 : tensor<1x1x2xf32>) -> tensor<1x1x2xf32>
  return %7 : tensor<1x1x2xf32>
}

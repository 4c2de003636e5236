// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 34xf32=-102 -60 72 72 110 -70 44 -38 -100 6 126 18 -122 76 -40 -72 -34 82 12 -124 18 52 2 84 -16 112 -126 -76 -100 126 126 -70 -48 -36
// mlirfuzz-input: 2xf32=-58 92
func.func @main(%arg0: tensor<34xf32>, %arg1: tensor<2xf32>) -> tensor<33xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<33xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<33xf32>) -> tensor<33xf32>
  %3 = linalg.conv_1d
      ins(%arg0, %arg1 : tensor<34xf32>, tensor<2xf32>) outs(%2 : tensor<33xf32>) -> tensor<33xf32>
  return %3 : tensor<33xf32>
}

// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2x4xf32=-46 74 -86 56 56 66 34 58
// mlirfuzz-input: 4x9xf32=-36 42 -44 -72 -10 -74 -26 -122 -90 50 74 26 -74 -24 -70 122 -12 82 66 72 64 114 -16 -116 -52 52 6 -78 -20 -66 -126 -108 -58 74 -10 -122
func.func @main(%arg0: tensor<2x4xf32>, %arg1: tensor<4x9xf32>) -> tensor<2x9xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<2x9xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<2x9xf32>) -> tensor<2x9xf32>
  %3 = linalg.matmul
      ins(%arg0, %arg1 : tensor<2x4xf32>, tensor<4x9xf32>) outs(%2 : tensor<2x9xf32>) -> tensor<2x9xf32>
  return %3 : tensor<2x9xf32>
}

// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 32xf32=76 76 -2 46 -80 94 32 36 -110 -32 26 -12 96 60 -100 96 -2 48 124 -58 52 46 62 -78 112 46 -30 -98 46 10 -66 -90
// mlirfuzz-input: 32xf32=28 4 -52 -20 252 -168 -4 84 -8 76 28 228 -60 144 232 76 -128 108 -168 148 -148 -80 -80 252 252 64 132 28 -244 -248 -180 148
func.func @main(%arg0: tensor<32xf32>, %arg1: tensor<32xf32>) -> tensor<f32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<f32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<f32>) -> tensor<f32>
  %3 = linalg.dot
      ins(%arg0, %arg1 : tensor<32xf32>, tensor<32xf32>) outs(%2 : tensor<f32>) -> tensor<f32>
  return %3 : tensor<f32>
}

// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 5x1xf16=29 -28 -5 19 7
// mlirfuzz-input: 5x1x29xf16=19 -8 6 30 -6 -2 1 -30 -4 30 -16 24 9 26 -2 -24 -16 -6 -19 -31 -9 15 -26 18 -5 -18 -25 19 12 9 24 5 -30 1 22 17 -21 17 25 31 -6 9 19 26 8 3 17 -30 31 20 -28 10 -21 -21 24 -6 -7 18 13 -8 10 27 28 15 -14 -31 -14 -30 8 -25 12 1 24 6 8 7 26 -11 -6 -29 -12 13 -30 -24 -9 -26 20 -14 17 -4 12 -1 -11 18 -6 -7 -22 15 -24 -28 9 -29 11 4 -32 -3 7 23 6 20 31 27 -17 24 -2 18 -10 -30 25 17 9 30 25 -27 -23 21 26 8 15 -8 19 30 -32 -6 28 -14 22 -27 3 28 7 -15 -23 -30 -22
func.func @main(%arg0: tensor<5x1xf16>, %arg1: tensor<5x1x29xf16>) -> tensor<5x29xf16> {
  %0 = arith.constant 0.0 : f16
  %1 = tensor.empty() : tensor<5x29xf16>
  %2 = linalg.fill ins(%0 : f16) outs(%1 : tensor<5x29xf16>) -> tensor<5x29xf16>
  %3 = linalg.batch_vecmat
      ins(%arg0, %arg1 : tensor<5x1xf16>, tensor<5x1x29xf16>) outs(%2 : tensor<5x29xf16>) -> tensor<5x29xf16>
  return %3 : tensor<5x29xf16>
}

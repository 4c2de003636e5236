// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x8x2x1xf32=34 114 84 120 -64 -62 -32 46 -52 58 110 90 -110 -40 100 10
// mlirfuzz-input: 1x3x8x4x1xf32=-11.25 -9.25 8 1 -10.5 -0.5 -5.75 -11 5.25 11.75 -11.5 -5.75 2 3 3.25 12.5 14.25 2 -2.75 -5.25 9.5 -15.5 -4.25 5.75 -8.75 4.5 6.5 7 -9.75 -3.25 -14.75 8.25 -8.5 6 -6.75 -2.5 -8.25 3.75 -7 4.5 9.25 -2.25 1.75 8 -4.75 2.75 12.75 -4.75 7 -15.5 9 4.75 15.25 -11.75 14 8.5 13 9 -14.25 -6.25 4 -6.5 -7.75 2.25 -12 5.25 -11.25 -15.25 1.75 -10.25 1.5 9.75 -2 -9.25 -4.5 -1 6.25 -3 14.5 6.75 3 -10 -7 15.75 -13.5 11.25 5.75 7.5 4 7.25 13.75 4.5 -12.25 11 15.75 14
func.func @main(%arg0: tensor<1x1x8x2x1xf32>, %arg1: tensor<1x3x8x4x1xf32>) -> tensor<1x1x3x2x4xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<1x1x3x2x4xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<1x1x3x2x4xf32>) -> tensor<1x1x3x2x4xf32>
  %3 = linalg.batch_mmt4d
      ins(%arg0, %arg1 : tensor<1x1x8x2x1xf32>, tensor<1x3x8x4x1xf32>) outs(%2 : tensor<1x1x3x2x4xf32>) -> tensor<1x1x3x2x4xf32>
  return %3 : tensor<1x1x3x2x4xf32>
}

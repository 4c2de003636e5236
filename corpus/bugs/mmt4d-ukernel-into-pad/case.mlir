// mlirfuzz: mismatch on IREE 3.14.0: result 0[0, 0, 0, 1]: expected 0.0, got 1.0; 2 of 16 elements wrong: a permutation of the right values
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x2x1xf32=0 1
// mlirfuzz-input: 1x1x1x1xf32=1
func.func @main(%arg0: tensor<1x1x2x1xf32>, %arg1: tensor<1x1x1x1xf32>) -> tensor<2x2x2x2xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<1x1x2x1xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<1x1x2x1xf32>) -> tensor<1x1x2x1xf32>
  %3 = linalg.mmt4d
      ins(%arg0, %arg1 : tensor<1x1x2x1xf32>, tensor<1x1x1x1xf32>) outs(%2 : tensor<1x1x2x1xf32>) -> tensor<1x1x2x1xf32>
  %4 = arith.constant 0.0 : f32
  %5 = tensor.pad %3 low[0, 0, 0, 0] high[1, 1, 0, 1] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %4 : f32
  } : tensor<1x1x2x1xf32> to tensor<2x2x2x2xf32>
  return %5 : tensor<2x2x2x2xf32>
}

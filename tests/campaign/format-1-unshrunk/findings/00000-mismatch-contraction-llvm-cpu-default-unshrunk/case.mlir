// mlirfuzz: mismatch on IREE 3.14.0: result 0[0]: expected 5202137.0, got 5210112.0; 6 of 6 elements wrong: all close to the right values, as if precision were lost
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false --iree-global-opt-demote-contraction-inputs-type=bf16 --iree-global-opt-demote-contraction-inputs-operations=all
// mlirfuzz-input: 6x1xf32=-5202137 -1059064 1983862 4313347 5529025 2100885
// mlirfuzz-input: 1xf32=-1
func.func @main(%arg0: tensor<6x1xf32>, %arg1: tensor<1xf32>) -> tensor<6xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<6xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<6xf32>) -> tensor<6xf32>
  %3 = linalg.matvec
      ins(%arg0, %arg1 : tensor<6x1xf32>, tensor<1xf32>) outs(%2 : tensor<6xf32>) -> tensor<6xf32>
  return %3 : tensor<6xf32>
}

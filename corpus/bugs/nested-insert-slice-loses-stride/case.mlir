// mlirfuzz: mismatch on IREE 3.14.0: result 0[5, 1]: expected 0.0, got -25.5; 9 of 36 elements wrong: only the last index of dim 1, a permutation of the right values
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 7x1xf32=-1 -25.5 21.5 25.5 -20.5 26.5 -29.5
func.func @main(%arg0: tensor<7x1xf32>) -> tensor<18x2xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<15x2xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<15x2xf32>) -> tensor<15x2xf32>
  %3 = tensor.insert_slice %arg0 into %2[1, 1] [7, 1] [2, 1] : tensor<7x1xf32> into tensor<15x2xf32>
  %4 = arith.constant 0.0 : f32
  %5 = tensor.empty() : tensor<18x2xf32>
  %6 = linalg.fill ins(%4 : f32) outs(%5 : tensor<18x2xf32>) -> tensor<18x2xf32>
  %7 = tensor.insert_slice %3 into %6[3, 0] [15, 2] [1, 1] : tensor<15x2xf32> into tensor<18x2xf32>
  return %7 : tensor<18x2xf32>
}

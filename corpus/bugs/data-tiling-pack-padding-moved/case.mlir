// mlirfuzz: mismatch on IREE 3.14.0: result 0[1, 1, 0]: expected 0, got -1; 8 of 24 elements wrong: only the last index of dim 0, only the last 2 indices of dim 1, a permutation of the right values
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false --iree-opt-data-tiling=true
// mlirfuzz-input: 2x3x2xi8=0 0 0 0 0 0 0 0 0 0 0 1
// mlirfuzz-input: 2x2x4xi8=0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// mlirfuzz-input: 2x3x4xi32=0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
func.func @main(%arg0: tensor<2x3x2xi8>, %arg1: tensor<2x2x4xi8>, %arg2: tensor<2x3x4xi32>) -> tensor<2x3x4xi32> {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %2 = linalg.quantized_batch_matmul
      ins(%arg0, %arg1, %0, %1 : tensor<2x3x2xi8>, tensor<2x2x4xi8>, i32, i32) outs(%arg2 : tensor<2x3x4xi32>) -> tensor<2x3x4xi32>
  return %2 : tensor<2x3x4xi32>
}

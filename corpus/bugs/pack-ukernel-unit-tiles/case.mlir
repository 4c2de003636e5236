// mlirfuzz: mismatch on IREE 3.14.0: result 0[0, 1, 1, 0, 0]: expected 0.0, got -431602080.0; 8 of 32 elements wrong: only every 4th from 3 in memory order, never written (they hold the allocator's poison)
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false --iree-llvmcpu-enable-ukernels=all
// mlirfuzz-input: 1x16x2xf32=0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
func.func @main(%arg0: tensor<1x16x2xf32>) -> tensor<1x16x2x1x1xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<1x16x2x1x1xf32>
  %2 = linalg.pack %arg0 padding_value(%0 : f32) outer_dims_perm = [0, 1, 2] inner_dims_pos = [0, 1] inner_tiles = [1, 1]
      into %1 : tensor<1x16x2xf32> -> tensor<1x16x2x1x1xf32>
  return %2 : tensor<1x16x2x1x1xf32>
}

// mlirfuzz: mismatch on IREE 3.14.0: result 0[0, 0, 0, 1, 0]: expected 1.0, got 0.0; 1 of 2 elements wrong: only the last index of dim 3, all zero
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false '--iree-preprocessing-pass-pipeline=builtin.module(iree-preprocessing-convert-conv-to-channels-last)'
// mlirfuzz-input: 1x1x1x3x1xf32=0 1 0
// mlirfuzz-input: 1x1x2x1x1xf32=0 0
// mlirfuzz-input: 1x1x1x2x1xf32=0 0
func.func @main(%arg0: tensor<1x1x1x3x1xf32>, %arg1: tensor<1x1x2x1x1xf32>, %arg2: tensor<1x1x1x2x1xf32>) -> tensor<1x1x1x2x1xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d1, d6 + d7, d4 + d5, d2 + d8, d0)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d6, d4, d2, d0, d3)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d7, d3, d5, d8, d1)>],
      iterator_types = ["reduction", "parallel", "reduction", "parallel", "reduction", "parallel", "reduction", "parallel", "parallel"]}
      ins(%arg0, %arg1 : tensor<1x1x1x3x1xf32>, tensor<1x1x2x1x1xf32>) outs(%arg2 : tensor<1x1x1x2x1xf32>) {
  ^bb0(%x0: f32, %x1: f32, %x2: f32):
    %t0 = arith.addf %x2, %x0 : f32
    linalg.yield %t0 : f32
  } -> tensor<1x1x1x2x1xf32>
  return %0 : tensor<1x1x1x2x1xf32>
}

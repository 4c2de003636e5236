// mlirfuzz: mismatch (emulated) on IREE 3.14.0: result 0[1, 1]: expected 1, got 0; 1 of 4 elements wrong: all zero
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2x2x1xi32=0 1 0 0
// mlirfuzz-input: 2x2x1xi32=0 1 0 0
// mlirfuzz-input: 2x2xi32=0 0 0 0
func.func @main(%arg0: tensor<2x2x1xi32>, %arg1: tensor<2x2x1xi32>, %arg2: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %0 = linalg.batch_reduce_matmul indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d1, d2)>]
      ins(%arg0, %arg1 : tensor<2x2x1xi32>, tensor<2x2x1xi32>) outs(%arg2 : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %0 : tensor<2x2xi32>
}

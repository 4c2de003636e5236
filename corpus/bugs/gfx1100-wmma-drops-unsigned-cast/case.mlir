// mlirfuzz: mismatch (emulated) on IREE 3.14.0: result 0[0, 0, 1]: expected 255, got -1; 1 of 2 elements wrong: only the last index of dim 2
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1xi8=1
// mlirfuzz-input: 1x1x2xi8=0 -1
// mlirfuzz-input: 1x1x2xi32=0 0
func.func @main(%arg0: tensor<1x1xi8>, %arg1: tensor<1x1x2xi8>, %arg2: tensor<1x1x2xi32>) -> tensor<1x1x2xi32> {
  %0 = linalg.batch_matmul indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>] {cast = #linalg.type_fn<cast_unsigned>}
      ins(%arg0, %arg1 : tensor<1x1xi8>, tensor<1x1x2xi8>) outs(%arg2 : tensor<1x1x2xi32>) -> tensor<1x1x2xi32>
  return %0 : tensor<1x1x2xi32>
}

// mlirfuzz: mismatch (emulated) on IREE 3.14.0: result 0[0, 0, 0, 0, 0]: expected 0.0, got 4.344025239406933e-44; 2 of 2 elements wrong
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2x1x1xf32=0 0
// mlirfuzz-input: 2x1x1xf32=0 0
// mlirfuzz-input: 2x1x1xf32=0 0
// mlirfuzz-input: 2x1xf32=0 0
func.func @main(%arg0: tensor<2x1x1xf32>, %arg1: tensor<2x1x1xf32>, %arg2: tensor<2x1x1xf32>, %arg3: tensor<2x1xf32>) -> tensor<1x1x1x1x2xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<2x1x1xf32>
  %2 = iree_linalg_ext.attention <indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d3, d2)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> ()>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d4)>]>
      ins(%arg0, %arg1, %arg2, %0 : tensor<2x1x1xf32>, tensor<2x1x1xf32>, tensor<2x1x1xf32>, f32) outs(%1 : tensor<2x1x1xf32>) {
  ^bb0(%x0: f32):
    iree_linalg_ext.yield %x0 : f32
  } -> tensor<2x1x1xf32>
  %3 = tensor.empty() : tensor<2x1x1xf32>
  %4 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%2, %arg3 : tensor<2x1x1xf32>, tensor<2x1xf32>) outs(%3 : tensor<2x1x1xf32>) {
  ^bb0(%x0: f32, %x1: f32, %x2: f32):
    %t0 = arith.constant 0xFF800000 : f32
    %t1 = arith.cmpf oeq, %x1, %t0 : f32
    %t2 = arith.constant 0.0 : f32
    %t3 = arith.select %t1, %t2, %x0 : f32
    linalg.yield %t3 : f32
  } -> tensor<2x1x1xf32>
  %5 = arith.constant 0.0 : f32
  %6 = tensor.empty() : tensor<1x1x1x1x2xf32>
  %7 = linalg.pack %4 padding_value(%5 : f32) outer_dims_perm = [0, 1, 2] inner_dims_pos = [2, 0] inner_tiles = [1, 2]
      into %6 : tensor<2x1x1xf32> -> tensor<1x1x1x1x2xf32>
  return %7 : tensor<1x1x1x1x2xf32>
}

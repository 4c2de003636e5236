// mlirfuzz: mismatch on IREE 3.14.0: result 0[0, 0, 0]: expected 4.0, got 8.0; 1 of 1 elements wrong
// mlirfuzz-target: vmvx
// mlirfuzz-flags: --iree-hal-target-backends=vmvx --iree-input-demote-f64-to-f32=false --iree-opt-data-tiling=true
// mlirfuzz-input: 1x1x1xf32=0
func.func @main(%arg0: tensor<1x1x1xf32>) -> tensor<1x1x1xf32> {
  %0 = tensor.empty() : tensor<1x2x1xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      outs(%0 : tensor<1x2x1xf32>) {
  ^bb0(%x0: f32):
    %t0 = arith.constant -1.0 : f32
    linalg.yield %t0 : f32
  } -> tensor<1x2x1xf32>
  %2 = tensor.empty() : tensor<1x2x1xf32>
  %3 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      outs(%2 : tensor<1x2x1xf32>) {
  ^bb0(%x0: f32):
    %t0 = arith.constant -2.0 : f32
    linalg.yield %t0 : f32
  } -> tensor<1x2x1xf32>
  %4 = linalg.batch_matmul indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
      ins(%1, %3 : tensor<1x2x1xf32>, tensor<1x2x1xf32>) outs(%arg0 : tensor<1x1x1xf32>) -> tensor<1x1x1xf32>
  return %4 : tensor<1x1x1xf32>
}

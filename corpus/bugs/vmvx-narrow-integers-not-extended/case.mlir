// mlirfuzz: mismatch on IREE 3.14.0: result 0[0, 0]: expected 0, got -44; 1 of 1 elements wrong
// mlirfuzz-target: vmvx
// mlirfuzz-flags: --iree-hal-target-backends=vmvx --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1xi32=410836
// mlirfuzz-input: 1x1xi8=0
func.func @main(%arg0: tensor<1x1xi32>, %arg1: tensor<1x1xi8>) -> tensor<1x1xi8> {
  %0 = tensor.empty() : tensor<1x1xi8>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<1x1xi32>) outs(%0 : tensor<1x1xi8>) {
  ^bb0(%x0: i32, %x1: i8):
    %t0 = arith.trunci %x0 : i32 to i8
    linalg.yield %t0 : i8
  } -> tensor<1x1xi8>
  %2 = tensor.empty() : tensor<1x1xi8>
  %3 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%1, %arg1 : tensor<1x1xi8>, tensor<1x1xi8>) outs(%2 : tensor<1x1xi8>) {
  ^bb0(%x0: i8, %x1: i8, %x2: i8):
    %t0 = arith.maxsi %x0, %x1 : i8
    linalg.yield %t0 : i8
  } -> tensor<1x1xi8>
  return %3 : tensor<1x1xi8>
}

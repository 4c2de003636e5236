// mlirfuzz: mismatch (emulated) on IREE 3.14.0: result 0[0, 0, 0, 0]: expected nan, got 0.0; 1 of 1 elements wrong: all zero
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x1x1xf32=nan
func.func @main(%arg0: tensor<1x1x1x1xf32>) -> tensor<1x1x1x1xf32> {
  %0 = tensor.empty() : tensor<1x1x1x1xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d2, d0, d3, d1)>, affine_map<(d0, d1, d2, d3) -> (d2, d0, d3, d1)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%arg0 : tensor<1x1x1x1xf32>) outs(%0 : tensor<1x1x1x1xf32>) {
  ^bb0(%x0: f32, %x1: f32):
    %t0 = arith.constant 0.0 : f32
    %t1 = arith.maximumf %x0, %t0 : f32
    linalg.yield %t1 : f32
  } -> tensor<1x1x1x1xf32>
  return %1 : tensor<1x1x1x1xf32>
}

// mlirfuzz: mismatch (emulated) on IREE 3.14.0: result 0[0, 0, 0, 1, 0]: expected 0.0, got nan; 1 of 2 elements wrong: only the last index of dim 3, all NaN
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false --iree-dispatch-creation-enable-fuse-padding-into-linalg-consumer-ops
// mlirfuzz-input: 1x1x1x1x1xf32=0
// mlirfuzz-input: 1x1x1x1x1xf32=0
// mlirfuzz-input: 1x1x1x2x1xf32=0 0
func.func @main(%arg0: tensor<1x1x1x1x1xf32>, %arg1: tensor<1x1x1x1x1xf32>, %arg2: tensor<1x1x1x2x1xf32>) -> tensor<1x1x1x2x1xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.pad %arg0 low[0, 0, 1, 0, 0] high[0, 0, 0, 0, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index, %i4: index):
    tensor.yield %0 : f32
  } : tensor<1x1x1x1x1xf32> to tensor<1x1x2x1x1xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d5, d2 + d6, d3 + d7, d0, d4)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d5, d6, d7, d0, d1)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d0, d1, d2, d3, d4)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]}
      ins(%1, %arg1 : tensor<1x1x2x1x1xf32>, tensor<1x1x1x1x1xf32>) outs(%arg2 : tensor<1x1x1x2x1xf32>) {
  ^bb0(%x0: f32, %x1: f32, %x2: f32):
    %t0 = arith.mulf %x0, %x1 : f32
    %t1 = arith.addf %x2, %t0 : f32
    linalg.yield %t1 : f32
  } -> tensor<1x1x1x2x1xf32>
  return %2 : tensor<1x1x1x2x1xf32>
}

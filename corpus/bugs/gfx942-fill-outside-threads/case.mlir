// mlirfuzz: compile-error on IREE 3.14.0: GPUVerifyDistributionPass: 'linalg.fill' op write affecting operations on shared resources are restricted to lane or thread distributed contexts.
// mlirfuzz-target: gfx942
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx942 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x5x3x1xf32=-4 102 -86 -102 82 -106 118 114 -104 88 8 -26 100 62 -114
// mlirfuzz-input: 1x1x2x2x1xf32=-9.25 -4.25 -13.5 8.75
// mlirfuzz-input: 2x1x5x2x1xf32=-3 13.25 1.5 4.25 15.75 -13 5.5 -2.25 -1.25 -14 5 -3.75 -9.25 -2.5 -0.75 9 -13.5 -1.75 -3.5 -3.5
func.func @main(%arg0: tensor<1x1x5x3x1xf32>, %arg1: tensor<1x1x2x2x1xf32>, %arg2: tensor<2x1x5x2x1xf32>) -> tensor<2x1x5x2x1xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d5, d1, d2, d3 + d6, d4 + d7)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d5, d1, d0, d6, d7)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d0, d1, d2, d3, d4)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]}
      ins(%arg0, %arg1 : tensor<1x1x5x3x1xf32>, tensor<1x1x2x2x1xf32>) outs(%arg2 : tensor<2x1x5x2x1xf32>) {
  ^bb0(%x0: f32, %x1: f32, %x2: f32):
    %t0 = arith.mulf %x0, %x1 : f32
    %t1 = arith.addf %x2, %t0 : f32
    linalg.yield %t1 : f32
  } -> tensor<2x1x5x2x1xf32>
  return %0 : tensor<2x1x5x2x1xf32>
}

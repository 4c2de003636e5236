// mlirfuzz: compile-error on IREE 3.14.0: GenericVectorizationPass: 'vector.contract' op failed to verify that lhs and rhs have same element type
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2x1x1xf8E4M3FNUZ=-1 -12
// mlirfuzz-input: 2x1x1xf16=-164 -212
// mlirfuzz-input: 2x1x1xf32=44 -4
func.func @main(%arg0: tensor<2x1x1xf8E4M3FNUZ>, %arg1: tensor<2x1x1xf16>, %arg2: tensor<2x1x1xf32>) -> tensor<2x1x1xf32> {
  %0 = tensor.empty() : tensor<2x1x1xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%arg0 : tensor<2x1x1xf8E4M3FNUZ>) outs(%0 : tensor<2x1x1xf32>) {
  ^bb0(%x0: f8E4M3FNUZ, %x1: f32):
    %t0 = arith.extf %x0 : f8E4M3FNUZ to f32
    linalg.yield %t0 : f32
  } -> tensor<2x1x1xf32>
  %2 = linalg.batch_matmul
      ins(%1, %arg1 : tensor<2x1x1xf32>, tensor<2x1x1xf16>) outs(%arg2 : tensor<2x1x1xf32>) -> tensor<2x1x1xf32>
  return %2 : tensor<2x1x1xf32>
}

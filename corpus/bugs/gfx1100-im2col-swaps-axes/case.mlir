// mlirfuzz: mismatch (emulated) on IREE 3.14.0: result 0[1, 1, 1, 0]: expected 1.0, got 0.0; 1 of 8 elements wrong: all zero
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x3x2x2xf16=0 0 0 0 0 0 0 0 0 1 0 0
// mlirfuzz-input: 2x2x2x2x1xf16=0 0 0 0 0 0 0 0 0 0 0 0 0 1 0 0
func.func @main(%arg0: tensor<1x3x2x2xf16>, %arg1: tensor<2x2x2x2x1xf16>) -> tensor<2x2x2x1xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<2x2x2x1xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<2x2x2x1xf32>) -> tensor<2x2x2x1xf32>
  %3 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d3 + d6, d2 + d5, d4, d0)>, affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d5, d0, d4, d1, d6)>, affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d0, d1, d2, d3)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]}
      ins(%arg0, %arg1 : tensor<1x3x2x2xf16>, tensor<2x2x2x2x1xf16>) outs(%2 : tensor<2x2x2x1xf32>) {
  ^bb0(%x0: f16, %x1: f16, %x2: f32):
    %t0 = arith.extf %x0 : f16 to f32
    %t1 = arith.extf %x1 : f16 to f32
    %t2 = arith.mulf %t0, %t1 : f32
    %t3 = arith.addf %x2, %t2 : f32
    linalg.yield %t3 : f32
  } -> tensor<2x2x2x1xf32>
  return %3 : tensor<2x2x2x1xf32>
}

// mlirfuzz: compile-error on IREE 3.14.0: GPUPadConvsPass: 'tensor.pad' op padding must be non-negative, got -1
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x1x5x2xbf16=8 204 -172 204 -164 -212 236 -228 -208 176
// mlirfuzz-input: 1x1x2x2x1xbf16=52 -108 192 4
// mlirfuzz-input: 1x2x1x2x2xf32=19.5 18.5 8.5 -27 17.5 18.5 -26.5 -20
func.func @main(%arg0: tensor<1x1x1x5x2xbf16>, %arg1: tensor<1x1x2x2x1xbf16>, %arg2: tensor<1x2x1x2x2xf32>) -> tensor<1x2x1x2x2xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d5, d0, d2, d3 + d6 * 2, d4 + d7)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d5, d0, d1, d6, d7)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d0, d1, d2, d3, d4)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]}
      ins(%arg0, %arg1 : tensor<1x1x1x5x2xbf16>, tensor<1x1x2x2x1xbf16>) outs(%arg2 : tensor<1x2x1x2x2xf32>) {
  ^bb0(%x0: bf16, %x1: bf16, %x2: f32):
    %t0 = arith.extf %x0 : bf16 to f32
    %t1 = arith.extf %x1 : bf16 to f32
    %t2 = arith.mulf %t0, %t1 : f32
    %t3 = arith.addf %x2, %t2 : f32
    linalg.yield %t3 : f32
  } -> tensor<1x2x1x2x2xf32>
  return %0 : tensor<1x2x1x2x2xf32>
}

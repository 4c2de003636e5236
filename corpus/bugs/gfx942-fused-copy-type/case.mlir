// mlirfuzz: compile-error on IREE 3.14.0: GPUFuseAndHoistParallelLoopsPass: 'linalg.copy' op expected type of operand #1 ('tensor<4x?x?xf32>') to match type of corresponding result ('tensor<?x?x?xf32>')
// mlirfuzz-target: gfx942
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx942 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x3x4xf32=-0.5 12.75 -10.75 -12.75 10.25 -13.25 -14.75 14.25 -13 11 1 -3.25
// mlirfuzz-input: 2x4x2xf32=-6.75 8.25 0.5 -4.25 -14.75 9.75 9.25 4.25 -13.5 8.75 9.25 -13.25 10 6 -2.75 -3
func.func @main(%arg0: tensor<1x3x4xf32>, %arg1: tensor<2x4x2xf32>) -> tensor<4x1x2x2xf32> {
  %0 = arith.constant 1.0 : f32
  %1 = tensor.empty() : tensor<4x1x2x2xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<4x1x2x2xf32>) -> tensor<4x1x2x2xf32>
  %3 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d2, d3 + d4, d0)>, affine_map<(d0, d1, d2, d3, d4) -> (d4, d0, d1)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d2, d1, d3)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction"]}
      ins(%arg0, %arg1 : tensor<1x3x4xf32>, tensor<2x4x2xf32>) outs(%2 : tensor<4x1x2x2xf32>) {
  ^bb0(%x0: f32, %x1: f32, %x2: f32):
    %t0 = arith.mulf %x0, %x1 : f32
    %t1 = arith.addf %x2, %t0 : f32
    linalg.yield %t1 : f32
  } -> tensor<4x1x2x2xf32>
  return %3 : tensor<4x1x2x2xf32>
}

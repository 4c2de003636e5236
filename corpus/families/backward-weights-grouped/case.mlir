// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x2x2x7x7xf32=-1 -25.5 -21.5 -25.5 20.5 -26.5 29.5 -28.5 -26 -22 2 -6.5 25 15.5 28.5 -26.5 10.5 -16.5 16.5 6.5 -29.5 6.5 13.5 24 -0.5 13.5 -16.5 -1 -8.5 -29.5 19.5 -18.5 8.5 27 -17.5 -18.5 -26.5 -20 12 5.5 -6 26.5 -3 -8.5 -31.5 26 -11 -4.5 -2.5 -28 10 7.5 18.5 5 -1.5 18 27 3.5 7 -7 21.5 -10.5 -1.5 -13.5 3 27.5 -16 -20.5 -21 -16.5 -1.5 21 30.5 18 -20.5 13 -26.5 -16 23 -28.5 3 3.5 3 18.5 20 1 16 31.5 7.5 1.5 19.5 2.5 7.5 -20.5 2.5 -8 -13.5 -6 -21.5 -16.5 -2 13 1.5 -14 16 28 -26 -10 -28 -3 22.5 4.5 -13 -7 20.5 16 25 24 23 -13.5 -31 14 19 -29.5 4.5 22.5 31 -24.5 -15.5 -9 -0.5 17 -30.5 -31 27 -5 -16.5 -19 12.5 4.5 -31 14.5 25 31.5 1 26.5 29 -26.5 9.5 -10.5 -25 -21.5 -20 -12 -22.5 6.5 30.5 -27 19.5 -29 -17 1.5 15 29 -28.5 -19 5.5 23 17.5 7.5 -2.5 -13.5 31 22 -9 -8.5 -22.5 -1.5 6.5 1 -26 -5.5 -31.5 8 -15.5 -2 7.5 -12.5 25.5 15 -31.5 16.5 -7.5 -15 -18.5 -15
// mlirfuzz-input: 1x2x3x3x3xf32=-18 43 14 -20 19 -20 -63 -16 -4 -20 -33 28 55 32 -33 53 -3 5 61 -39 62 -40 9 -17 -52 50 -29 19 48 -1 -12 -61 32 63 55 52 15 17 4 -10 35 -48 7 -63 51 22 19 46 -4 11 36 -60 -62 22
func.func @main(%arg0: tensor<1x2x2x7x7xf32>, %arg1: tensor<1x2x3x3x3xf32>) -> tensor<2x3x2x3x3xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.pad %arg0 low[0, 0, 0, 1, 1] high[0, 0, 0, 1, 1] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index, %i4: index):
    tensor.yield %0 : f32
  } : tensor<1x2x2x7x7xf32> to tensor<1x2x2x9x9xf32>
  %2 = arith.constant 0.0 : f32
  %3 = tensor.empty() : tensor<2x3x2x3x3xf32>
  %4 = linalg.fill ins(%2 : f32) outs(%3 : tensor<2x3x2x3x3xf32>) -> tensor<2x3x2x3x3xf32>
  %5 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d5, d0, d2, d3 * 2 + d6 * 2, d4 * 2 + d7 * 2)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d5, d0, d1, d6, d7)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d0, d1, d2, d3, d4)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]}
      ins(%1, %arg1 : tensor<1x2x2x9x9xf32>, tensor<1x2x3x3x3xf32>) outs(%4 : tensor<2x3x2x3x3xf32>) {
  ^bb0(%x0: f32, %x1: f32, %x2: f32):
    %t0 = arith.mulf %x0, %x1 : f32
    %t1 = arith.addf %x2, %t0 : f32
    linalg.yield %t1 : f32
  } -> tensor<2x3x2x3x3xf32>
  return %5 : tensor<2x3x2x3x3xf32>
}

// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2x4x4x5xf32=-1 25.5 21.5 -25.5 -20.5 -26.5 29.5 -28.5 -26 22 2 6.5 -25 -15.5 28.5 26.5 -10.5 16.5 16.5 6.5 -29.5 6.5 -13.5 24 0.5 13.5 16.5 1 -8.5 29.5 -19.5 -18.5 8.5 27 -17.5 18.5 -26.5 -20 -12 -5.5 6 -26.5 3 -8.5 -31.5 -26 11 -4.5 2.5 28 10 -7.5 18.5 -5 1.5 18 -27 3.5 7 7 -21.5 10.5 -1.5 -13.5 -3 -27.5 16 -20.5 21 16.5 -1.5 -21 -30.5 -18 20.5 13 -26.5 16 -23 -28.5 -3 3.5 -3 -18.5 -20 -1 16 31.5 7.5 1.5 -19.5 2.5 7.5 20.5 2.5 -8 13.5 -6 -21.5 -16.5 2 13 -1.5 -14 -16 -28 -26 10 28 3 -22.5 4.5 -13 -7 20.5 -16 25 24 23 13.5 31 14 19 29.5 4.5 22.5 31 24.5 15.5 -9 0.5 -17 -30.5 -31 -27 -5 -16.5 19 12.5 -4.5 31 14.5 -25 -31.5 -1 -26.5 29 26.5 -9.5 -10.5 25 21.5 20 12 22.5 -6.5 -30.5 27 19.5 -29
// mlirfuzz-input: 5x3x3x3xf32=-20 -30 45 39 43 -39 31 -48 63 12 -36 62 -34 8 -15 -50 3 -20 24 4 -25 -13 -33 7 52 34 41 49 51 56 -26 5 -37 1 -37 55 24 31 25 -45 63 29 -30 -26 23 59 50 15 22 -58 61 55 -52 -23 19 46 40 -42 22 40 -50 11 37 -2 -23 57 30 37 -48 -38 -56 -14 18 -43 14 20 -19 -20 63 16 -4 20 33 28 -55 -32 -33 -53 3 5 -61 -39 -62 -40 -9 17 -52 50 29 -19 48 -1 12 61 -32 63 55 52 -15 17 -4 10 35 48 -7 63 51 22 19 -46 4 11 36 60 -62 -22 -61 13 -4 50 20 57 -36 57 42
func.func @main(%arg0: tensor<2x4x4x5xf32>, %arg1: tensor<5x3x3x3xf32>) -> tensor<2x8x8x3xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<2x10x10x5xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<2x10x10x5xf32>) -> tensor<2x10x10x5xf32>
  %3 = tensor.insert_slice %arg0 into %2[0, 1, 1, 0] [2, 4, 4, 5] [1, 2, 2, 1] : tensor<2x4x4x5xf32> into tensor<2x10x10x5xf32>
  %4 = tensor.empty() : tensor<5x3x3x3xf32>
  %5 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      outs(%4 : tensor<5x3x3x3xf32>) {
  ^bb0(%x0: f32):
    %t0 = linalg.index 0 : index
    %t1 = arith.constant 2 : index
    %t2 = linalg.index 1 : index
    %t3 = arith.subi %t1, %t2 : index
    %t4 = linalg.index 2 : index
    %t5 = arith.subi %t1, %t4 : index
    %t6 = linalg.index 3 : index
    %t7 = tensor.extract %arg1[%t0, %t3, %t5, %t6] : tensor<5x3x3x3xf32>
    linalg.yield %t7 : f32
  } -> tensor<5x3x3x3xf32>
  %6 = arith.constant 0.0 : f32
  %7 = tensor.empty() : tensor<2x8x8x3xf32>
  %8 = linalg.fill ins(%6 : f32) outs(%7 : tensor<2x8x8x3xf32>) -> tensor<2x8x8x3xf32>
  %9 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d0, d1 + d5, d2 + d6, d4)>, affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d4, d5, d6, d3)>, affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d0, d1, d2, d3)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]}
      ins(%3, %5 : tensor<2x10x10x5xf32>, tensor<5x3x3x3xf32>) outs(%8 : tensor<2x8x8x3xf32>) {
  ^bb0(%x0: f32, %x1: f32, %x2: f32):
    %t0 = arith.mulf %x0, %x1 : f32
    %t1 = arith.addf %x2, %t0 : f32
    linalg.yield %t1 : f32
  } -> tensor<2x8x8x3xf32>
  return %9 : tensor<2x8x8x3xf32>
}

// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x3x3x24xf32=-0.5 12.75 10.75 12.75 -10.25 13.25 -14.75 -14.25 -13 -11 1 -3.25 12.5 7.75 -14.25 -13.25 -5.25 -8.25 8.25 3.25 -14.75 3.25 -6.75 -12 -0.25 6.75 -8.25 -0.5 -4.25 -14.75 9.75 9.25 4.25 13.5 -8.75 9.25 13.25 10 6 -2.75 3 -13.25 -1.5 -4.25 15.75 13 -5.5 -2.25 -1.25 -14 -5 3.75 9.25 2.5 -0.75 9 -13.5 -1.75 3.5 -3.5 10.75 5.25 0.75 6.75 1.5 13.75 8 10.25 10.5 8.25 0.75 10.5 15.25 -9 10.25 -6.5 -13.25 -8 -11.5 -14.25 -1.5 1.75 1.5 -9.25 10 0.5 -8 -15.75 -3.75 -0.75 9.75 1.25 -3.75 -10.25 1.25 4 6.75 3 10.75 -8.25 -1 6.5 0.75 -7 8 14 13 -5 -14 -1.5 -11.25 2.25 -6.5 -3.5 10.25 -8 -12.5 -12 11.5 6.75 -15.5 7 9.5 14.75 2.25 11.25 15.5 -12.25 7.75 -4.5 -0.25 -8.5 -15.25 -15.5 -13.5 2.5 8.25 -9.5 6.25 -2.25 -15.5 7.25 12.5 15.75 -0.5 -13.25 14.5 13.25 4.75 5.25 -12.5 -10.75 10 6 -11.25 -3.25 -15.25 -13.5 9.75 14.5 -8.5 -0.75 -7.5 14.5 -14.25 -9.5 2.75 -11.5 8.75 3.75 -1.25 6.75 -15.5 -11 -4.5 -4.25 11.25 0.75 -3.25 0.5 13 2.75 15.75 -4 7.75 1 3.75 -6.25 12.75 -7.5 -15.75 -8.25 -3.75 7.5 9.25 -7.5 -12.5 -8.75 -14.25 12.5 0.75 -11.5 -4.25 15.75 11.25 -12.5 5.25 11.5 -5.75 5.5 -7.75 -15.25 -4.75 12.75 1 0.25
// mlirfuzz-input: 3x3x24xf32=-70 -96 -14 -126 102 -44 38 -92 8 22 72 120 124 -44 -122 -26 8 -100 40 114 -72 114 84 -90 104 4 -42 2 -126 4 112 26 56 -98 48 122 46 112 76 -18 66 10 -40 98 -100 98 52 -42 -32 46 12 26 22 -86 -2 70 -50 -104 8 24 -52 -34 -86 36 24 66 -94 -18 -60 -22 -42 62 -70 8 36 88 90 36 34 12 66 62 -10 -126 -24 -10 104 -68 64 -50 -2 -80 -94 88 -100 30 -66 26 34 80 114 2 8 126 38 44 54 66 -118 98 114 -44 28 -94 -114 82 -92 74 -60 120 24 24 70 26 112 54 58 -100 -10 -10 -44 -102 -52 68 -36 -58 -12 104 32 -58 44 -8 80 32 -42 46 36 -76 106 -98 -56 -76 52 52 -58 70 18 -14 -84 -8 116 60 6 -28 26 44 -124 72 -126 50 82 96 124 -82 20 28 36 24 114 92 -90 24 -46 16 52 126 -70 32 -100 -42 16 56 118 -60 -96 -72 2 98 76 70 -40 96 -100 20 -78 36 112 50 82 -64 -92 -102 -4 -120 -98 -6
func.func @main(%arg0: tensor<1x3x3x24xf32>, %arg1: tensor<3x3x24xf32>) -> tensor<1x6x6x24xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<1x8x8x24xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<1x8x8x24xf32>) -> tensor<1x8x8x24xf32>
  %3 = tensor.insert_slice %arg0 into %2[0, 1, 1, 0] [1, 3, 3, 24] [1, 2, 2, 1] : tensor<1x3x3x24xf32> into tensor<1x8x8x24xf32>
  %4 = tensor.empty() : tensor<3x3x24xf32>
  %5 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      outs(%4 : tensor<3x3x24xf32>) {
  ^bb0(%x0: f32):
    %t0 = arith.constant 2 : index
    %t1 = linalg.index 0 : index
    %t2 = arith.subi %t0, %t1 : index
    %t3 = linalg.index 1 : index
    %t4 = arith.subi %t0, %t3 : index
    %t5 = linalg.index 2 : index
    %t6 = tensor.extract %arg1[%t2, %t4, %t5] : tensor<3x3x24xf32>
    linalg.yield %t6 : f32
  } -> tensor<3x3x24xf32>
  %6 = arith.constant 0.0 : f32
  %7 = tensor.empty() : tensor<1x6x6x24xf32>
  %8 = linalg.fill ins(%6 : f32) outs(%7 : tensor<1x6x6x24xf32>) -> tensor<1x6x6x24xf32>
  %9 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1 + d4, d2 + d5, d3)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d4, d5, d3)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d2, d3)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction"]}
      ins(%3, %5 : tensor<1x8x8x24xf32>, tensor<3x3x24xf32>) outs(%8 : tensor<1x6x6x24xf32>) {
  ^bb0(%x0: f32, %x1: f32, %x2: f32):
    %t0 = arith.mulf %x0, %x1 : f32
    %t1 = arith.addf %x2, %t0 : f32
    linalg.yield %t1 : f32
  } -> tensor<1x6x6x24xf32>
  return %9 : tensor<1x6x6x24xf32>
}

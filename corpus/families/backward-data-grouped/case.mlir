// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x2x3x3x3xf32=8 -204 -172 204 164 212 -236 228 208 176 16 -52 200 -124 -228 -212 84 -132 -132 -52 -236 52 -108 -192 -4 -108 132 8 68 -236 -156 148 68 -216 140 148 -212 160 96 -44 48 212 24 68 -252 -208 88 36 20 224 -80 -60 -148 40
// mlirfuzz-input: 2x3x2x3x3xf32=12 90 18 -52 28 -82 -64 -100 -96 92 -54 124 56 -76 -118 -18 -90 124 98 -62 36 -2 -68 -122 124 -108 -20 -66 -76 50 18 124 58 -100 126 4 106 116 -106 38 -42 -100 -86 80 48 -90 -26 -122 -108 -78 116 68 6 -60 116 -114 -76 22 -92 70 30 10 54 124 88 36 34 90 6 26 4 104 -22 126 -32 -62 -8 -30 -50 -102 60 126 -66 30 60 -74 -60 -100 -70 114 100 -6 -92 34 126 90 100 42 -92 -46 44 62 -122 38 102 8 -2 -68
func.func @main(%arg0: tensor<1x2x3x3x3xf32>, %arg1: tensor<2x3x2x3x3xf32>) -> tensor<1x2x2x7x7xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<1x2x3x11x11xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<1x2x3x11x11xf32>) -> tensor<1x2x3x11x11xf32>
  %3 = tensor.insert_slice %arg0 into %2[0, 0, 0, 3, 3] [1, 2, 3, 3, 3] [1, 1, 1, 2, 2] : tensor<1x2x3x3x3xf32> into tensor<1x2x3x11x11xf32>
  %4 = tensor.empty() : tensor<2x3x2x3x3xf32>
  %5 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]}
      outs(%4 : tensor<2x3x2x3x3xf32>) {
  ^bb0(%x0: f32):
    %t0 = linalg.index 0 : index
    %t1 = linalg.index 1 : index
    %t2 = linalg.index 2 : index
    %t3 = arith.constant 2 : index
    %t4 = linalg.index 3 : index
    %t5 = arith.subi %t3, %t4 : index
    %t6 = linalg.index 4 : index
    %t7 = arith.subi %t3, %t6 : index
    %t8 = tensor.extract %arg1[%t0, %t1, %t2, %t5, %t7] : tensor<2x3x2x3x3xf32>
    linalg.yield %t8 : f32
  } -> tensor<2x3x2x3x3xf32>
  %6 = arith.constant 0.0 : f32
  %7 = tensor.empty() : tensor<1x2x2x7x7xf32>
  %8 = linalg.fill ins(%6 : f32) outs(%7 : tensor<1x2x2x7x7xf32>) -> tensor<1x2x2x7x7xf32>
  %9 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d0, d1, d5, d3 + d6 * 2, d4 + d7 * 2)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d1, d5, d2, d6, d7)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d0, d1, d2, d3, d4)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]}
      ins(%3, %5 : tensor<1x2x3x11x11xf32>, tensor<2x3x2x3x3xf32>) outs(%8 : tensor<1x2x2x7x7xf32>) {
  ^bb0(%x0: f32, %x1: f32, %x2: f32):
    %t0 = arith.mulf %x0, %x1 : f32
    %t1 = arith.addf %x2, %t0 : f32
    linalg.yield %t1 : f32
  } -> tensor<1x2x2x7x7xf32>
  return %9 : tensor<1x2x2x7x7xf32>
}

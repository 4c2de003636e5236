// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2x1x7x7xi8=-15 -122 -79 76 43 45 26 76 -116 36 -5 86 -104 110 -61 99 -20 81 -21 49 28 -114 72 -79 46 73 -107 -5 64 103 -9 83 60 -46 65 2 -54 3 -16 -78 -15 109 125 -79 -25 -22 -25 66 -67 -128 45 -21 83 3 76 -122 16 -63 32 111 3 29 -38 19 -101 -61 -66 90 59 13 29 19 -65 83 119 32 -70 -35 90 -84 43 -81 -48 85 58 -107 74 -63 -24 124 -54 80 -85 -42 -71 -96 -48 -112
// mlirfuzz-input: 2x7x7xi8=111 98 59 -49 88 -71 -13 20 -53 -88 -59 -117 -32 17 -72 89 -5 -102 -54 -75 -18 -74 -53 45 -85 -44 76 -118 -105 -20 55 -105 -121 92 -93 -2 102 38 -84 41 -70 5 -52 -119 97 41 108 118 -48 17 -24 36 114 -26 20 86 24 1 -95 55 -41 101 126 -105 18 -102 70 -105 -89 20 34 31 99 -123 6 -2 122 126 -38 -71 -103 -117 -3 27 26 -111 76 -69 -34 36 107 -112 -34 -67 121 -19 46 -83
// mlirfuzz-input: i32=46
// mlirfuzz-input: 7xf32=-8.25 1 -6.5 0.75 -7 8 14
func.func @main(%arg0: tensor<2x1x7x7xi8>, %arg1: tensor<2x7x7xi8>, %arg2: tensor<i32>, %arg3: tensor<7xf32>) -> tensor<2x1x7x7xf32> {
  %0 = tensor.extract %arg2[] : tensor<i32>
  %1 = arith.constant 127 : i32
  %2 = arith.constant 0 : i32
  %3 = tensor.empty() : tensor<2x1x7x7xi32>
  %4 = linalg.fill ins(%2 : i32) outs(%3 : tensor<2x1x7x7xi32>) -> tensor<2x1x7x7xi32>
  %5 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d4, d3)>, affine_map<(d0, d1, d2, d3, d4) -> ()>, affine_map<(d0, d1, d2, d3, d4) -> ()>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction"]}
      ins(%arg0, %arg1, %0, %1 : tensor<2x1x7x7xi8>, tensor<2x7x7xi8>, i32, i32) outs(%4 : tensor<2x1x7x7xi32>) {
  ^bb0(%x0: i8, %x1: i8, %x2: i32, %x3: i32, %x4: i32):
    %t0 = arith.extsi %x0 : i8 to i32
    %t1 = arith.subi %t0, %x2 : i32
    %t2 = arith.extsi %x1 : i8 to i32
    %t3 = arith.subi %t2, %x3 : i32
    %t4 = arith.muli %t1, %t3 : i32
    %t5 = arith.addi %x4, %t4 : i32
    linalg.yield %t5 : i32
  } -> tensor<2x1x7x7xi32>
  %6 = arith.constant dense<[0.0625, 0.03125, 0.0625, 0.015625, 0.03125, 0.0625, 0.015625]> : tensor<7xf32>
  %7 = tensor.empty() : tensor<2x1x7x7xf32>
  %8 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d3)>, affine_map<(d0, d1, d2, d3) -> (d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%5, %6, %arg3 : tensor<2x1x7x7xi32>, tensor<7xf32>, tensor<7xf32>) outs(%7 : tensor<2x1x7x7xf32>) {
  ^bb0(%x0: i32, %x1: f32, %x2: f32, %x3: f32):
    %t0 = arith.sitofp %x0 : i32 to f32
    %t1 = arith.mulf %t0, %x1 : f32
    %t2 = arith.addf %t1, %x2 : f32
    linalg.yield %t2 : f32
  } -> tensor<2x1x7x7xf32>
  return %8 : tensor<2x1x7x7xf32>
}

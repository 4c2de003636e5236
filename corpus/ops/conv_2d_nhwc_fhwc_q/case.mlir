// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x9x1x8xi8=-12 107 78 -80 44 78 60 -117 10 20 48 46 16 -18 111 43 125 -101 -35 56 85 99 -118 110 29 11 -112 99 -115 -26 32 -107 -124 117 -87 106 -40 -101 -109 61 69 46 126 117 -59 27 19 105 -2 13 -17 13 96 105 -27 89 -91 -73 63 -99 -90 102 -115 -35 99 97 -115 -70 -53 63 89 -84
// mlirfuzz-input: 8x3x1x8xi8=-27 -41 -14 87 -109 74 67 21 -67 -94 -122 -68 119 66 -59 2 94 10 57 -111 65 68 -74 87 41 37 -52 -75 -79 27 -108 -127 -92 -54 97 41 84 63 62 73 -70 -57 4 9 8 30 81 111 -80 -59 -71 -102 -105 -7 -106 13 50 -24 -49 -117 6 -2 62 -92 -73 -13 14 -88 7 34 -83 -14 -125 105 -80 78 -33 -64 32 -91 37 34 44 -70 107 33 -67 2 18 45 73 107 -73 6 -17 -78 -114 -28 -79 -3 21 -70 123 -50 -27 10 -79 -16 12 103 -114 102 44 -24 118 -124 -106 -73 35 -62 71 -56 68 112 -23 13 -3 -73 -88 -76 28 -64 71 -29 79 87 -2 -30 -94 88 11 81 109 -93 -101 -113 -27 -51 78 -87 87 102 99 -95 52 -26 116 -99 -78 40 -23 20 -65 -109 -51 -31 -9 -126 -57 -80 100 97 111 -73 51 98 -72 -50 121 118 71 113 100 22 88 -50 -8 -52 -7 -115 -10 6
// mlirfuzz-input: i32=1569200407
func.func @main(%arg0: tensor<1x9x1x8xi8>, %arg1: tensor<8x3x1x8xi8>, %arg2: tensor<i32>) -> tensor<1x2x5x8xi32> {
  %0 = arith.constant 0 : i8
  %1 = tensor.pad %arg0 low[0, 0, 3, 0] high[0, 0, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %0 : i8
  } : tensor<1x9x1x8xi8> to tensor<1x9x5x8xi8>
  %2 = tensor.extract %arg2[] : tensor<i32>
  %3 = arith.constant 77 : i32
  %4 = arith.constant 0 : i32
  %5 = tensor.empty() : tensor<1x2x5x8xi32>
  %6 = linalg.fill ins(%4 : i32) outs(%5 : tensor<1x2x5x8xi32>) -> tensor<1x2x5x8xi32>
  %7 = linalg.conv_2d_nhwc_fhwc_q {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[3, 1]> : tensor<2xi64>}
      ins(%1, %arg1, %2, %3 : tensor<1x9x5x8xi8>, tensor<8x3x1x8xi8>, i32, i32) outs(%6 : tensor<1x2x5x8xi32>) -> tensor<1x2x5x8xi32>
  return %7 : tensor<1x2x5x8xi32>
}

// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2x5x1x9xi8=-77 -40 -95 45 -44 -55 39 -46 -108 89 -45 -88 -49 56 -59 98 -71 52 4 -1 91 57 10 23 -59 126 -3 -34 55 -89 90 64 9 -2 -66 -44 -126 118 99 25 -96 40 -13 53 -117 112 16 -125 -123 -85 76 22 -7 112 112 -19 -7 78 115 103 62 49 -122 46 -94 -1 -40 39 -14 27 -127 23 59 -63 34 8 -51 -59 23 127 15 -71 63 -85 121 7 56 53 -92 28
// mlirfuzz-input: 1x1x9x16xi8=19 -52 -29 121 66 -85 14 91 107 -11 -124 -37 -30 119 -108 -116 123 80 -94 -74 -77 -73 76 119 -67 36 -6 12 37 -47 -68 -112 -61 -95 -58 -94 12 -75 52 98 -71 -87 -103 16 59 -34 36 72 122 -107 -107 49 -20 -31 -20 121 -14 86 66 48 -63 -22 86 28 121 -9 123 34 0 -87 -6 32 17 61 40 7 -125 68 15 -32 -57 -36 82 109 36 100 92 126 -28 4 -50 -114 -44 21 79 26 -56 87 -93 126 97 66 -113 -34 74 -70 -73 108 46 104 89 6 107 -36 -79 9 -93 81 42 30 54 -29 -93 103 -39 12 -104 -110 11 -69 -25 31 55 91 1 -106 -56 12 71 37 15 -7 -90 103
func.func @main(%arg0: tensor<2x5x1x9xi8>, %arg1: tensor<1x1x9x16xi8>) -> tensor<2x5x1x16xi32> {
  %0 = arith.constant -128 : i32
  %1 = arith.constant 3 : i32
  %2 = arith.constant 0 : i32
  %3 = tensor.empty() : tensor<2x5x1x16xi32>
  %4 = linalg.fill ins(%2 : i32) outs(%3 : tensor<2x5x1x16xi32>) -> tensor<2x5x1x16xi32>
  %5 = linalg.conv_2d_nhwc_hwcf_q {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1, %0, %1 : tensor<2x5x1x9xi8>, tensor<1x1x9x16xi8>, i32, i32) outs(%4 : tensor<2x5x1x16xi32>) -> tensor<2x5x1x16xi32>
  return %5 : tensor<2x5x1x16xi32>
}

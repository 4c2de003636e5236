// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2x7x1x8xi8=65 -49 -10 -68 -127 -2 1 106 -14 -78 93 104 35 97 101 46 26 9 48 8 68 88 118 18 4 96 66 -115 33 118 -81 -109 -36 113 126 42 -67 -60 35 -34 -110 -63 105 -121 -93 111 -26 82 64 -29 -128 -22 93 -1 -3 -78 -2 92 -35 78 -91 124 -114 -93 -92 33 52 86 -65 -114 -85 -93 15 10 106 18 -12 -56 -103 107 -27 -85 51 -34 45 44 -110 23 -21 12 90 43 -56 77 -38 70 -69 -32 -1 117 127 -20 -27 125 29 -101 15 -30 -86 -87 -1 -105
// mlirfuzz-input: 3x1x8x1xi8=26 -112 16 59 -93 -76 18 -85 -80 -55 -73 -107 22 3 -11 17 82 -77 -30 -107 96 34 -113 -35
func.func @main(%arg0: tensor<2x7x1x8xi8>, %arg1: tensor<3x1x8x1xi8>) -> tensor<2x1x2x8x1xi16> {
  %0 = arith.constant 0 : i8
  %1 = tensor.pad %arg0 low[0, 0, 1, 0] high[0, 0, 2, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %0 : i8
  } : tensor<2x7x1x8xi8> to tensor<2x7x4x8xi8>
  %2 = arith.constant 2 : i16
  %3 = tensor.empty() : tensor<2x1x2x8x1xi16>
  %4 = linalg.fill ins(%2 : i16) outs(%3 : tensor<2x1x2x8x1xi16>) -> tensor<2x1x2x8x1xi16>
  %5 = linalg.depthwise_conv_2d_nhwc_hwcm {strides = dense<[2, 2]> : tensor<2xi64>, dilations = dense<[3, 3]> : tensor<2xi64>}
      ins(%1, %arg1 : tensor<2x7x4x8xi8>, tensor<3x1x8x1xi8>) outs(%4 : tensor<2x1x2x8x1xi16>) -> tensor<2x1x2x8x1xi16>
  return %5 : tensor<2x1x2x8x1xi16>
}

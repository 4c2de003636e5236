// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x2x11x5xi8=-62 -70 27 14 -89 -40 101 10 -51 -41 -87 100 -75 -39 -4 39 -37 104 -99 26 -100 90 -117 -22 -38 -63 85 71 -109 -21 -38 -56 115 -124 65 29 -102 74 -23 34 17 3 -30 59 107 95 -29 6 -7 108 49 51 -105 -121 -128 12 -85 23 -82 84 55 97 -52 111 -46 -66 118 63 -47 -112 -57 -86 23 -37 110 93 58 92 117 -48 -79 -85 118 19 -50 -13 9 -59 -105 42 107 6 109 12 -65 85 -128 123 -4 -127 -12 57 10 90 -114 110 -14 43 42 -14
func.func @main(%arg0: tensor<1x2x11x5xi8>) -> tensor<1x5x4x5xi8> {
  %0 = arith.constant 0 : i8
  %1 = tensor.pad %arg0 low[0, 3, 3, 0] high[0, 0, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %0 : i8
  } : tensor<1x2x11x5xi8> to tensor<1x5x15x5xi8>
  %2 = tensor.empty() : tensor<1x5xi8>
  %3 = arith.constant 127 : i8
  %4 = tensor.empty() : tensor<1x5x4x5xi8>
  %5 = linalg.fill ins(%3 : i8) outs(%4 : tensor<1x5x4x5xi8>) -> tensor<1x5x4x5xi8>
  %6 = linalg.pooling_nhwc_min {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 2]> : tensor<2xi64>}
      ins(%1, %2 : tensor<1x5x15x5xi8>, tensor<1x5xi8>) outs(%5 : tensor<1x5x4x5xi8>) -> tensor<1x5x4x5xi8>
  return %6 : tensor<1x5x4x5xi8>
}

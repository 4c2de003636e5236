// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x12x7x1xi8=98 13 71 108 -79 -81 19 118 -89 -42 -47 6 108 -81 31 78 -50 9 34 108 -127 18 80 -85 -56 88 114 10 31 -34 32 74 92 32 44 -28 -110 62 -43 77 95 -84 31 101 -43 -116 -75 46 -2 -115 48 -94 43 -67 -5 -71 96 29 -102 31 -12 52 52 19 -84 77 1 -11 -67 88 93 -54 -99 92 -97 79 39 4 24 105 -48 -109 -69 9
// mlirfuzz-input: 1x4x3x1xi8=96 -50 -114 65 94 57 -123 50 -35 40 -87 52
func.func @main(%arg0: tensor<1x12x7x1xi8>, %arg1: tensor<1x4x3x1xi8>) -> tensor<1x4x3x1xi8> {
  %0 = tensor.empty() : tensor<5x1xi8>
  %1 = linalg.pooling_nhwc_max {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%arg0, %0 : tensor<1x12x7x1xi8>, tensor<5x1xi8>) outs(%arg1 : tensor<1x4x3x1xi8>) -> tensor<1x4x3x1xi8>
  return %1 : tensor<1x4x3x1xi8>
}

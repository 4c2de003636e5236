// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x9x8xi8=6 74 113 -122 74 -29 107 -30 32 26 14 -46 -52 32 -56 -72 64 73 -8 -51 -59 -20 -72 -69 13 -78 -100 10 94 89 -108 47 79 73 1 89 -121 34 -109 109 94 101 -38 -3 30 -1 40 54 -119 33 45 79 -39 -99 -125 -98 122 -34 10 19 106 -48 82 61 21 11 121 -49 -87 -74 -62 -110
// mlirfuzz-input: 9x3xi8=-42 -73 62 -118 -71 -61 94 102 58 34 -105 -73 -32 -59 -106 -36 42 -62 -119 37 101 72 -66 35 90 51 -42
func.func @main(%arg0: tensor<1x9x8xi8>, %arg1: tensor<9x3xi8>) -> tensor<1x9x1xi32> {
  %0 = arith.constant 0 : i32
  %1 = tensor.empty() : tensor<1x9x1xi32>
  %2 = linalg.fill ins(%0 : i32) outs(%1 : tensor<1x9x1xi32>) -> tensor<1x9x1xi32>
  %3 = linalg.depthwise_conv_1d_ncw_cw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>}
      ins(%arg0, %arg1 : tensor<1x9x8xi8>, tensor<9x3xi8>) outs(%2 : tensor<1x9x1xi32>) -> tensor<1x9x1xi32>
  return %3 : tensor<1x9x1xi32>
}

// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x11x8xi8=-128 -125 20 39 113 96 -82 -24 -81 -69 106 110 -30 -61 -7 -23 30 53 101 -44 120 -126 -33 61 -67 -121 46 90 24 29 68 115 -101 -99 -10 104 108 22 42 121 92 29 -28 -94 116 65 -86 76 -48 28 -30 -63 78 -43 -27 17 -100 -28 121 88 -104 84 -32 81 4 39 -40 -19 -16 93 52 -58 9 -55 14 64 126 -22 -74 -29 -103 -115 80 -62 121 59 -20 -85
func.func @main(%arg0: tensor<1x11x8xi8>) -> tensor<1x3x8xi32> {
  %0 = tensor.empty() : tensor<6xi8>
  %1 = arith.constant -1 : i32
  %2 = tensor.empty() : tensor<1x3x8xi32>
  %3 = linalg.fill ins(%1 : i32) outs(%2 : tensor<1x3x8xi32>) -> tensor<1x3x8xi32>
  %4 = linalg.pooling_nwc_min_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%arg0, %0 : tensor<1x11x8xi8>, tensor<6xi8>) outs(%3 : tensor<1x3x8xi32>) -> tensor<1x3x8xi32>
  return %4 : tensor<1x3x8xi32>
}

// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x14x3xi8=-27 124 -91 -46 -76 -80 115 -126 -87 -15 -55 8 96 -2 91 -21 65 -14 117 62 92 -16 -100 108 100 -12 -69 -29 127 29 -23 -117 39 74 -14 -5 63 10 -7 33 -110 -117
// mlirfuzz-input: 2x2x3x2xi8=-25 70 -110 -29 71 -1 -76 -106 -117 -55 -2 -102 -40 -104 -96 -86 -86 -94 -128 85 122 -50 103 70
func.func @main(%arg0: tensor<1x1x14x3xi8>, %arg1: tensor<2x2x3x2xi8>) -> tensor<1x1x5x3x2xi32> {
  %0 = arith.constant 0 : i8
  %1 = tensor.pad %arg0 low[0, 0, 1, 0] high[0, 2, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %0 : i8
  } : tensor<1x1x14x3xi8> to tensor<1x3x16x3xi8>
  %2 = arith.constant 13 : i32
  %3 = arith.constant -128 : i32
  %4 = arith.constant 0 : i32
  %5 = tensor.empty() : tensor<1x1x5x3x2xi32>
  %6 = linalg.fill ins(%4 : i32) outs(%5 : tensor<1x1x5x3x2xi32>) -> tensor<1x1x5x3x2xi32>
  %7 = linalg.depthwise_conv_2d_nhwc_hwcm_q {strides = dense<[3, 3]> : tensor<2xi64>, dilations = dense<[2, 2]> : tensor<2xi64>}
      ins(%1, %arg1, %2, %3 : tensor<1x3x16x3xi8>, tensor<2x2x3x2xi8>, i32, i32) outs(%6 : tensor<1x1x5x3x2xi32>) -> tensor<1x1x5x3x2xi32>
  return %7 : tensor<1x1x5x3x2xi32>
}

// mlirfuzz: compile-error on IREE 3.14.0: ConvolutionToIGEMMPass: 'linalg.generic' op inferred input/output operand #1 has shape's dimension #0 to be 2, but found 3
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x2x3x3xi8=-15 -122 -79 76 43 45 26 76 -116 36 -5 86 -104 110 -61 99 -20 81
// mlirfuzz-input: 3x2x2x2xi8=-21 49 28 -114 72 -79 46 73 -107 -5 64 103 -9 83 60 -46 65 2 -54 3 -16 -78 -15 109
// mlirfuzz-input: 1x2x1x2xi32=-1314259704 -358455454 1123641332 -2133770771
func.func @main(%arg0: tensor<1x2x3x3xi8>, %arg1: tensor<3x2x2x2xi8>, %arg2: tensor<1x2x1x2xi32>) -> tensor<1x2x1x2xi32> {
  %0 = tensor.empty() : tensor<2x2x3x2xi8>
  %1 = linalg.transpose ins(%arg1 : tensor<3x2x2x2xi8>) outs(%0 : tensor<2x2x3x2xi8>) permutation = [1, 2, 0, 3]
  %2 = linalg.conv_2d_nchw_fchw {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %1 : tensor<1x2x3x3xi8>, tensor<2x2x3x2xi8>) outs(%arg2 : tensor<1x2x1x2xi32>) -> tensor<1x2x1x2xi32>
  return %2 : tensor<1x2x1x2xi32>
}

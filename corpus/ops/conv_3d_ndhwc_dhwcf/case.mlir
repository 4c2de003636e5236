// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x1x1x3xi8=-25 88 30
// mlirfuzz-input: 2x1x1x3x8xi8=-124 -122 -30 1 127 -78 15 -9 5 -18 -124 98 68 72 -32 7 -22 83 -113 -59 -38 -77 -43 109 100 126 93 -27 -61 115 11 -83 -87 -17 -31 -7 12 96 107 -78 -94 22 -91 -20 -13 -48 -110 -93
func.func @main(%arg0: tensor<1x1x1x1x3xi8>, %arg1: tensor<2x1x1x3x8xi8>) -> tensor<1x1x3x2x8xi32> {
  %0 = arith.constant 0 : i8
  %1 = tensor.pad %arg0 low[0, 1, 1, 2, 0] high[0, 0, 1, 0, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index, %i4: index):
    tensor.yield %0 : i8
  } : tensor<1x1x1x1x3xi8> to tensor<1x2x3x3x3xi8>
  %2 = arith.constant 1 : i32
  %3 = tensor.empty() : tensor<1x1x3x2x8xi32>
  %4 = linalg.fill ins(%2 : i32) outs(%3 : tensor<1x1x3x2x8xi32>) -> tensor<1x1x3x2x8xi32>
  %5 = linalg.conv_3d_ndhwc_dhwcf {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[1, 1, 1]> : tensor<3xi64>}
      ins(%1, %arg1 : tensor<1x2x3x3x3xi8>, tensor<2x1x1x3x8xi8>) outs(%4 : tensor<1x1x3x2x8xi32>) -> tensor<1x1x3x2x8xi32>
  return %5 : tensor<1x1x3x2x8xi32>
}

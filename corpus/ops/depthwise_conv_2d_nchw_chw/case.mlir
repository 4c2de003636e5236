// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2x1x3x8xi8=-38 98 -85 12 -60 88 31 -19 58 -55 66 -57 -29 -7 49 -94 -109 100 -25 66 -58 50 -106 113 -2 -13 87 45 84 -16 -71 -19 111 64 28 -67 -84 -22 28 -77 -13 -106 -73 -81 34 -84 108 33
// mlirfuzz-input: 1x1x1xi8=26
func.func @main(%arg0: tensor<2x1x3x8xi8>, %arg1: tensor<1x1x1xi8>) -> tensor<2x1x5x9xi32> {
  %0 = arith.constant 0 : i8
  %1 = tensor.pad %arg0 low[0, 0, 1, 0] high[0, 0, 1, 1] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %0 : i8
  } : tensor<2x1x3x8xi8> to tensor<2x1x5x9xi8>
  %2 = arith.constant 0 : i32
  %3 = tensor.empty() : tensor<2x1x5x9xi32>
  %4 = linalg.fill ins(%2 : i32) outs(%3 : tensor<2x1x5x9xi32>) -> tensor<2x1x5x9xi32>
  %5 = linalg.depthwise_conv_2d_nchw_chw {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%1, %arg1 : tensor<2x1x5x9xi8>, tensor<1x1x1xi8>) outs(%4 : tensor<2x1x5x9xi32>) -> tensor<2x1x5x9xi32>
  return %5 : tensor<2x1x5x9xi32>
}

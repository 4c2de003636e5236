// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x14x2x4xf32=-1 3 -3 -1 -1 -1 2 -3 -1 -3 2 2 -2 -2 -3 -1 2 3 -3 -1 2 -3 1 1 -3 -3 2 1 2 1 1 3 -2 -3 -2 -2 -2 1 1 -1 3 2 -1 1 -2 3 2 3 1 -3 1 2 -3 1 -1 1 -2 -1 -3 2 -2 -2 -2 -2 -1 -1 3 -1 3 2 -1 -1 1 -1 3 -3 1 -3 3 -3 -3 -3 1 -1 -2 -1 3 3 -2 2 3 -3 -1 2 1 -2 -1 -3 2 3 -2 3 -1 -1 -1 -3 -1 2 -3 -3 3 3
// mlirfuzz-input: 3x3x2x4xf32=3 -2 2 -3 3 3 3 1 2 2 -2 -3 -3 3 1 -1 3 3 -3 -2 -1 -3 1 2 2 -1 -1 3 -1 -2 3 3 2 3 -3 -3 3 -1 -2 -2 1 1 -3 1 -2 -1 2 -2 3 1 2 -1 -3 2 1 -3 2 2 3 1 3 -2 3 1 2 -2 -3 3 2 3 -1 1
// mlirfuzz-input: 1x7x2x3xbf16=2 -1 2 -2 3 2 1 3 -3 1 3 3 1 3 2 1 3 1 3 -2 -1 2 3 1 2 -2 3 -1 -3 3 1 -3 1 -1 -2 3 2 3 -3 2 1 3
func.func @main(%arg0: tensor<1x14x2x4xf32>, %arg1: tensor<3x3x2x4xf32>, %arg2: tensor<1x7x2x3xbf16>) -> tensor<1x7x2x3xbf16> {
  %0 = arith.constant 3.0 : f32
  %1 = tensor.pad %arg0 low[0, 3, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %0 : f32
  } : tensor<1x14x2x4xf32> to tensor<1x18x4x4xf32>
  %2 = linalg.conv_2d_nhwc_fhwc {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[2, 2]> : tensor<2xi64>}
      ins(%1, %arg1 : tensor<1x18x4x4xf32>, tensor<3x3x2x4xf32>) outs(%arg2 : tensor<1x7x2x3xbf16>) -> tensor<1x7x2x3xbf16>
  return %2 : tensor<1x7x2x3xbf16>
}

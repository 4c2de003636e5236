// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x3xf16=-0.25 8.5 11
// mlirfuzz-input: 16x1x4xf16=-24 -4 -104 -48 -44 -102 74 26 108 -64 14 -88 52 86 70 72 -110 -122 -94 34 120 -96 58 -66 82 10 98 -26 50 36 110 -114 -12 -108 -18 40 34 -2 -102 -46 114 -110 -34 116 -24 70 124 116 -48 126 16 -84 -2 -90 126 86 -8 50 106 -26 110 -58 70 22
func.func @main(%arg0: tensor<1x1x3xf16>, %arg1: tensor<16x1x4xf16>) -> tensor<1x16x1xf32> {
  %0 = arith.constant 0.0 : f16
  %1 = tensor.pad %arg0 low[0, 0, 0] high[0, 0, 1] {
  ^bb0(%i0: index, %i1: index, %i2: index):
    tensor.yield %0 : f16
  } : tensor<1x1x3xf16> to tensor<1x1x4xf16>
  %2 = arith.constant 0.0 : f32
  %3 = tensor.empty() : tensor<1x16x1xf32>
  %4 = linalg.fill ins(%2 : f32) outs(%3 : tensor<1x16x1xf32>) -> tensor<1x16x1xf32>
  %5 = linalg.conv_1d_ncw_fcw {strides = dense<[1]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%1, %arg1 : tensor<1x1x4xf16>, tensor<16x1x4xf16>) outs(%4 : tensor<1x16x1xf32>) -> tensor<1x16x1xf32>
  return %5 : tensor<1x16x1xf32>
}

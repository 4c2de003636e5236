// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x16x4xf16=1 -22.5 -13 -10 -2.5 -31 -29.5 -21.5 20 15.5 -29.5 27 6 6.5 6.5 15.5 0.5 1 28.5 -15.5 -7 -11 7 27.5 13.5 12 -22 26.5 -1.5 -20 -20.5 -17.5 23 16 20 25.5 21.5 19.5 4.5 -1.5 7 -26.5 -13.5 27 -25 -29 19 -23 28 10 -24 -4 -26 12 16 21 -19.5 -27 -20 8.5 23.5 -26 -12.5 7.5
// mlirfuzz-input: 1x4x1xf16=-6 -21 31 17
func.func @main(%arg0: tensor<1x16x4xf16>, %arg1: tensor<1x4x1xf16>) -> tensor<1x8x4x1xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<1x8x4x1xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<1x8x4x1xf32>) -> tensor<1x8x4x1xf32>
  %3 = linalg.depthwise_conv_1d_nwc_wcm {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[2]> : tensor<1xi64>}
      ins(%arg0, %arg1 : tensor<1x16x4xf16>, tensor<1x4x1xf16>) outs(%2 : tensor<1x8x4x1xf32>) -> tensor<1x8x4x1xf32>
  return %3 : tensor<1x8x4x1xf32>
}

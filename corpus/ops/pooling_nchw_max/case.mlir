// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x11x6x1xf32=22.5 -9 -7.5 13.5 -9.5 -21 10 24 -27 -26.5 -26 -26.5 13.5 -13 15.5 20.5 -3 5.5 6 -25.5 -1 0.5 27 17 4.5 3 -20 -7 18.5 -8 -12 26.5 -2 -13 -11.5 -7.5 20.5 15 26.5 -5 -20 -26.5 25.5 -6.5 -30 8.5 -24.5 -19.5 12 -3 -7 -11.5 27 -23.5 -15.5 -17 -15.5 -19 10.5 7 -0.5 13 -19 -20 11.5 -31
func.func @main(%arg0: tensor<1x11x6x1xf32>) -> tensor<1x11x4x1xf32> {
  %0 = tensor.empty() : tensor<3x1xf32>
  %1 = arith.constant 0xFF800000 : f32
  %2 = tensor.empty() : tensor<1x11x4x1xf32>
  %3 = linalg.fill ins(%1 : f32) outs(%2 : tensor<1x11x4x1xf32>) -> tensor<1x11x4x1xf32>
  %4 = linalg.pooling_nchw_max {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %0 : tensor<1x11x6x1xf32>, tensor<3x1xf32>) outs(%3 : tensor<1x11x4x1xf32>) -> tensor<1x11x4x1xf32>
  return %4 : tensor<1x11x4x1xf32>
}

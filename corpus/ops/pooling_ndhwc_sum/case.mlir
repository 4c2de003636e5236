// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x2x11x6x1xf32=-2.5 -31.5 15.5 -22 -10 -16 29.5 13.5 -3.5 -1 1.5 -28 10 -20.5 21 28 -20.5 9.5 11 -6 -17 -2 -13.5 0.5 10 -3.5 -13.5 16.5 23 -1 -22.5 -13 -14 -17.5 3.5 -11 -10.5 5 28.5 -30 5 -13.5 8.5 21.5 28 -4 -11 -2.5 25 8 -13.5 -27 21.5 9.5 23.5 19.5 -8.5 -4 -10.5 16.5 -14.5 30.5 4 11 -11.5 -21 -12 -28 29.5 27 -13 13.5 -27 -7.5 14.5 24 -10.5 -18.5 14.5 -18 -9.5 7.5 18 14.5 -17.5 -24 -10.5 -28 -23 -7.5 -24.5 6.5 -19 -25 -18 2 13 -15.5 22.5 -16 -31.5 13 -25.5 -30.5 -9.5 -21.5 -6.5 -12.5 -21.5 22 11.5 22.5 -18.5 31.5 -11.5 -10 18.5 30.5 4 21 -27 19.5 17 -15.5 21.5 29 -31 -18.5 5 13 7.5 27.5
func.func @main(%arg0: tensor<1x2x11x6x1xf32>) -> tensor<1x1x7x4x1xf32> {
  %0 = tensor.empty() : tensor<2x5x3xf32>
  %1 = arith.constant 0.0 : f32
  %2 = tensor.empty() : tensor<1x1x7x4x1xf32>
  %3 = linalg.fill ins(%1 : f32) outs(%2 : tensor<1x1x7x4x1xf32>) -> tensor<1x1x7x4x1xf32>
  %4 = linalg.pooling_ndhwc_sum {strides = dense<[1, 1, 1]> : tensor<3xi64>, dilations = dense<[1, 1, 1]> : tensor<3xi64>}
      ins(%arg0, %0 : tensor<1x2x11x6x1xf32>, tensor<2x5x3xf32>) outs(%3 : tensor<1x1x7x4x1xf32>) -> tensor<1x1x7x4x1xf32>
  return %4 : tensor<1x1x7x4x1xf32>
}

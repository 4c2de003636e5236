// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2x12x3xf32=-5.5 4.5 -25 -28.5 -8 -1 23.5 1 15 -23.5 -13 11 2 25.5 24 -12 -20.5 -31.5 -27.5 5 1 20.5 25 21 -19 10.5 18.5 -26 20.5 29.5 -20 -20.5 13 -6 19.5 -19 -31.5 27 -30 -9 9.5 30 -10.5 28.5 -14.5 17 1 -15 3 -14 -21.5 -0.5 -26 1.5 -8 12 30.5 28 1 -15 23.5 -29.5 -9.5 -20 24.5 -16.5 28.5 6 2.5 -17 -3 21
// mlirfuzz-input: 5x3xf32=-44 14 -42 -44 45 47 -62 48 59 -49 -18 -47 -62 -10 59
// mlirfuzz-input: 2x4x3xf32=-21 -19.5 30 6.5 9.5 -21 24.5 15.5 17 3.5 -9.5 -9 -9.5 10 19 15.5 -20 25.5 5.5 -9.5 -29 30.5 26.5 -15.5
func.func @main(%arg0: tensor<2x12x3xf32>, %arg1: tensor<5x3xf32>, %arg2: tensor<2x4x3xf32>) -> tensor<2x4x3xf32> {
  %0 = linalg.depthwise_conv_1d_nwc_wc {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%arg0, %arg1 : tensor<2x12x3xf32>, tensor<5x3xf32>) outs(%arg2 : tensor<2x4x3xf32>) -> tensor<2x4x3xf32>
  return %0 : tensor<2x4x3xf32>
}

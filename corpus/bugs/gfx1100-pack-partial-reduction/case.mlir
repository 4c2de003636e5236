// mlirfuzz: compile-error on IREE 3.14.0: GPUPackPartialReductionsPass: failed to pack reduction dimensions for partial reduction
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x32x3x2xf32=1 25.5 -21.5 25.5 -20.5 -26.5 -29.5 -28.5 26 -22 2 -6.5 -25 -15.5 28.5 -26.5 10.5 16.5 16.5 -6.5 29.5 -6.5 13.5 24 -0.5 13.5 16.5 1 -8.5 29.5 -19.5 -18.5 -8.5 -27 17.5 -18.5 26.5 20 -12 -5.5 -6 -26.5 3 8.5 -31.5 26 -11 -4.5 -2.5 28 -10 -7.5 -18.5 -5 1.5 18 27 3.5 -7 7 21.5 10.5 1.5 -13.5 3 -27.5 -16 -20.5 21 16.5 -1.5 -21 -30.5 -18 -20.5 13 26.5 16 -23 28.5 -3 -3.5 3 -18.5 20 1 16 31.5 7.5 1.5 19.5 2.5 7.5 20.5 2.5 8 13.5 -6 21.5 -16.5 -2 -13 -1.5 -14 -16 28 26 -10 28 3 -22.5 -4.5 -13 -7 20.5 16 -25 -24 23 13.5 31 14 19 -29.5 -4.5 22.5 31 -24.5 15.5 9 0.5 -17 -30.5 -31 -27 5 -16.5 -19 12.5 -4.5 -31 -14.5 25 31.5 -1 26.5 29 26.5 9.5 10.5 25 -21.5 20 -12 -22.5 -6.5 -30.5 -27 -19.5 29 17 -1.5 15 -29 -28.5 19 5.5 23 -17.5 -7.5 2.5 13.5 31 22 -9 -8.5 22.5 1.5 -6.5 -1 -26 -5.5 31.5 8 -15.5 -2 -7.5 12.5 -25.5 -15 31.5 -16.5
// mlirfuzz-input: 1x32x2x1xf32=23 -57 30 -37 -48 -38 -56 -14 -18 43 14 20 -19 20 -63 16 4 -20 33 -28 55 -32 -33 53 -3 5 61 -39 -62 -40 9 17 52 50 29 19 48 -1 12 -61 32 -63 55 52 15 17 -4 10 35 -48 -7 63 51 22 19 46 -4 11 36 -60 -62 22 61 13
// mlirfuzz-input: 1x1x2x1xf32=-15.5 2.5
func.func @main(%arg0: tensor<1x32x3x2xf32>, %arg1: tensor<1x32x2x1xf32>, %arg2: tensor<1x1x2x1xf32>) -> tensor<1x1x2x1xf32> {
  %0 = linalg.conv_2d_nchw_fchw {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1 : tensor<1x32x3x2xf32>, tensor<1x32x2x1xf32>) outs(%arg2 : tensor<1x1x2x1xf32>) -> tensor<1x1x2x1xf32>
  return %0 : tensor<1x1x2x1xf32>
}

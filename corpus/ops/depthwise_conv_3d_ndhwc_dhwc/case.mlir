// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x3x7x7xf32=22 2 -12 16.5 8 5 -6.5 -18 27 -21 -10.5 -23 23.5 -21 25 18 -4.5 21 -29 -30 -29.5 -2.5 -10.5 -23 23.5 -1.5 18.5 3 -5.5 11 23 14 29.5 -11 20 12.5 -30 10 -12.5 1.5 2.5 -9.5 27 -17.5 15 -7 4 29.5 -18.5 9 2 -4 31.5 -31 9 20 12.5 -23 -31 8 18.5 -8.5 15.5 10 -13.5 -23.5 30 23 -27 -12 -23.5 17.5 -7 -7.5 -13 -27 11 -16 22 23 28 24 30.5 -5 11.5 -21 22 -4 -25.5 5 22 23.5 -23.5 16.5 -9 8.5 22 -11.5 22 12.5 24 -0.5 5 -9 -20 -18.5 -19 1 -2.5 -1.5 7.5 3.5 -2.5 -22.5 -16 -7.5 -15 -24.5 -27 -19.5 12.5 22.5 -13.5 -26 14 -6.5 -12.5 15.5 -21 -21.5 -1 26 29 12 -28 31.5 17.5 -25.5 1 24 29.5 18 -25 -11 -4.5 16.5 23.5
// mlirfuzz-input: 2x5x1x7xf32=34 -35 -45 15 54 -7 36 -38 3 -49 11 48 -48 4 -11 -7 -4 -4 -55 25 24 -53 46 -19 -32 -7 -32 -51 51 -1 -54 -45 -21 -45 -8 54 3 -2 -3 -50 60 -8 44 58 -32 -61 -43 9 -8 48 -27 12 -12 55 4 55 61 30 48 -3 38 48 40 -26 -5 -34 -41 26 63 -12
func.func @main(%arg0: tensor<1x1x3x7x7xf32>, %arg1: tensor<2x5x1x7xf32>) -> tensor<1x1x1x4x7xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.pad %arg0 low[0, 0, 0, 1, 0] high[0, 1, 2, 0, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index, %i4: index):
    tensor.yield %0 : f32
  } : tensor<1x1x3x7x7xf32> to tensor<1x2x5x8x7xf32>
  %2 = arith.constant 0.0 : f32
  %3 = tensor.empty() : tensor<1x1x1x4x7xf32>
  %4 = linalg.fill ins(%2 : f32) outs(%3 : tensor<1x1x1x4x7xf32>) -> tensor<1x1x1x4x7xf32>
  %5 = linalg.depthwise_conv_3d_ndhwc_dhwc {strides = dense<[2, 2, 2]> : tensor<3xi64>, dilations = dense<[1, 1, 1]> : tensor<3xi64>}
      ins(%1, %arg1 : tensor<1x2x5x8x7xf32>, tensor<2x5x1x7xf32>) outs(%4 : tensor<1x1x1x4x7xf32>) -> tensor<1x1x1x4x7xf32>
  return %5 : tensor<1x1x1x4x7xf32>
}

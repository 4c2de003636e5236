// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x2x3x10xf32=-27 -57 19 6 16 -25 -63 -39 -18 22 36 56 -6 53 -29 -31 -23 1 41 -35 52 -57 14 -55 -14 -44 53 -33 -24 52 -16 59 -43 -21 19 -26 22 56 35 -51 3 41 -12 55 -7 21 57 -38 -14 -43 -60 -32 -31 -9 -20 4 -20 -55 -57 -16
// mlirfuzz-input: 2x2x3x3xi8=-20 -31 -35 -34 48 52 -59 34 -46 -19 38 -45 43 -12 60 13 45 24 52 43 19 -61 4 -17 61 54 22 10 -30 59 14 -6 44 -40 54 45
// mlirfuzz-input: 1x2x1x8xf32=31 -2.5 -10.5 15.5 29 7.5 -20.5 13 17.5 -11 -22 4.5 12.5 -16 15 -5.5
func.func @main(%arg0: tensor<1x2x3x10xf32>, %arg1: tensor<2x2x3x3xi8>, %arg2: tensor<1x2x1x8xf32>) -> tensor<1x2x1x8xf32> {
  %0 = linalg.conv_2d_nchw_fchw {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1 : tensor<1x2x3x10xf32>, tensor<2x2x3x3xi8>) outs(%arg2 : tensor<1x2x1x8xf32>) -> tensor<1x2x1x8xf32>
  return %0 : tensor<1x2x1x8xf32>
}

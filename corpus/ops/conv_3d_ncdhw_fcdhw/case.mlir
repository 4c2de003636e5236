// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x2x5x12x1xf16=4 -4 16 8 4 15 -14 -17 -12 16 -5 10 -9 -13 -5 4 1 9 13 9 -5 8 -3 16 6 -2 -6 1 -2 9 -6 -17 -3 12 5 16 14 11 -6 -11 11 -13 17 -5 6 3 16 4 -13 -12 -4 3 -6 10 -14 -10 -16 -14 8 -8 12 -4 -6 14 5 7 -9 10 -10 -2 1 -3 -4 5 2 13 10 -1 -2 4 -13 16 -14 -10 -1 8 7 -12 -12 2 3 -17 16 -8 -11 14 -11 4 -1 -13 -8 -17 -3 -2 -13 5 -13 13 10 1 6 -5 -4 6 -17 12 11 -15 -12 15
// mlirfuzz-input: 6x2x1x3x1xf16=-1 4 -16 15 -13 -4 7 5 13 13 6 -15 -2 8 2 8 15 13 -1 -9 -16 7 -12 -2 -12 -2 4 15 -6 15 2 7 -9 15 2 17
// mlirfuzz-input: 1x6x3x4x1xf16=-10 -5 -14 3 -15 7 -10 -9 -17 -12 13 4 7 -11 5 -16 -2 17 -16 17 13 9 11 9 14 13 13 6 7 -11 -7 -7 4 -17 9 4 -15 -4 -13 -6 -15 -4 -12 4 -11 4 -3 9 -7 -6 -6 14 7 -11 13 8 -13 -9 -10 5 16 -14 -14 6 11 -5 -1 -1 -10 3 -7 -12
func.func @main(%arg0: tensor<1x2x5x12x1xf16>, %arg1: tensor<6x2x1x3x1xf16>, %arg2: tensor<1x6x3x4x1xf16>) -> tensor<1x6x3x4x1xf16> {
  %0 = linalg.conv_3d_ncdhw_fcdhw {strides = dense<[2, 2, 2]> : tensor<3xi64>, dilations = dense<[2, 2, 2]> : tensor<3xi64>}
      ins(%arg0, %arg1 : tensor<1x2x5x12x1xf16>, tensor<6x2x1x3x1xf16>) outs(%arg2 : tensor<1x6x3x4x1xf16>) -> tensor<1x6x3x4x1xf16>
  return %0 : tensor<1x6x3x4x1xf16>
}

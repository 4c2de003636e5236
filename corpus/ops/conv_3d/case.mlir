// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 15x2x1xf16=-11 -20 -6 13 -15 1 -11 22 10 15 14 -20 -4 1 26 15 -2 -7 -23 -2 15 24 3 -14 10 -14 11 12 15 -21
// mlirfuzz-input: 1x2x1xf16=-5 16
// mlirfuzz-input: 15x1x1xf16=-9 4 14 20 -25 10 -21 26 -7 -21 -10 19 4 25 -12
func.func @main(%arg0: tensor<15x2x1xf16>, %arg1: tensor<1x2x1xf16>, %arg2: tensor<15x1x1xf16>) -> tensor<15x1x1xf16> {
  %0 = linalg.conv_3d
      ins(%arg0, %arg1 : tensor<15x2x1xf16>, tensor<1x2x1xf16>) outs(%arg2 : tensor<15x1x1xf16>) -> tensor<15x1x1xf16>
  return %0 : tensor<15x1x1xf16>
}

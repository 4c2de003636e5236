// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 16x2xf32=12 3.5 21 -29.5 -10.5 4 2.5 -2 4.5 29 24.5 7 -19 -28 11 -5.5 -22 -7.5 -6.5 -18.5 -11 -23 -13.5 11.5 -9 -22 -19 -27.5 -3.5 17.5 -17.5 14
// mlirfuzz-input: 1x2xf32=-160 52
func.func @main(%arg0: tensor<16x2xf32>, %arg1: tensor<1x2xf32>) -> tensor<16x1xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<16x1xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<16x1xf32>) -> tensor<16x1xf32>
  %3 = linalg.conv_2d
      ins(%arg0, %arg1 : tensor<16x2xf32>, tensor<1x2xf32>) outs(%2 : tensor<16x1xf32>) -> tensor<16x1xf32>
  return %3 : tensor<16x1xf32>
}

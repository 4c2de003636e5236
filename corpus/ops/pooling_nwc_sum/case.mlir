// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x3x32xf32=-10 14 -27 -9.5 -21.5 31 8 11.5 31 -8.5 -2 12.5 -30.5 -9 8 -2 -31.5 -15.5 -12 -19 17 15.5 -24.5 -1.5 -28.5 -12 -28.5 -26.5 8.5 -9 23.5 -17 -22 -29.5 -27.5 -3 15.5 6 -6.5 26.5 -10.5 -7.5 -1 22 23 18 -17.5 27.5 -19.5 18 6.5 17.5 25.5 -29.5 16.5 -12.5 1 -7.5 -23 9 -25 9 26 10 11.5 26.5 23 27.5 -7 29.5 18.5 -13.5 2 14.5 2.5 -28 29.5 5.5 -12.5 16 13.5 -21.5 -10.5 25 -10.5 13 16.5 30 -27 7 -11 -30 27.5 20 16.5 20
func.func @main(%arg0: tensor<1x3x32xf32>) -> tensor<1x1x32xf32> {
  %0 = tensor.empty() : tensor<3xf32>
  %1 = arith.constant 0.0 : f32
  %2 = tensor.empty() : tensor<1x1x32xf32>
  %3 = linalg.fill ins(%1 : f32) outs(%2 : tensor<1x1x32xf32>) -> tensor<1x1x32xf32>
  %4 = linalg.pooling_nwc_sum {strides = dense<[1]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%arg0, %0 : tensor<1x3x32xf32>, tensor<3xf32>) outs(%3 : tensor<1x1x32xf32>) -> tensor<1x1x32xf32>
  return %4 : tensor<1x1x32xf32>
}

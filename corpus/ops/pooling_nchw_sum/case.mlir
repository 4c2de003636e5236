// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x4x5x4xi8=-101 -102 16 94 67 43 -36 44 -8 -17 73 -12 51 4 -91 -26 40 121 68 119 -43 -77 23 11 21 -61 -7 -36 -111 32 -48 -105 77 -70 61 101 -108 121 -95 -8 -92 -48 101 -27 82 -95 -33 17 40 121 -95 -128 3 0 -122 68 -19 -107 -49 61 89 87 16 22 -99 -80 26 -7 112 -53 -75 120 8 -22 -102 -73 -55 43 -8 -62
func.func @main(%arg0: tensor<1x4x5x4xi8>) -> tensor<1x4x1x4xi8> {
  %0 = tensor.empty() : tensor<5x1xi8>
  %1 = arith.constant 0 : i8
  %2 = tensor.empty() : tensor<1x4x1x4xi8>
  %3 = linalg.fill ins(%1 : i8) outs(%2 : tensor<1x4x1x4xi8>) -> tensor<1x4x1x4xi8>
  %4 = linalg.pooling_nchw_sum {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %0 : tensor<1x4x5x4xi8>, tensor<5x1xi8>) outs(%3 : tensor<1x4x1x4xi8>) -> tensor<1x4x1x4xi8>
  return %4 : tensor<1x4x1x4xi8>
}

// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 3x5x1x5x1xi8=-91 104 -118 106 123 99 77 -74 109 39 19 -97 -99 103 -122 -128 31 24 17 66 27 125 -52 53 79 1 -47 105 -78 61 104 111 117 38 64 -6 95 -36 -91 -22 -76 32 -23 93 -101 -103 111 -55 76 114 17 -105 -95 3 84 -54 93 -40 -68 15 69 -21 77 -94 -43 3 94 -57 45 -32 95 24 40 -113 -46
// mlirfuzz-input: 3x3x1x1x1xi32=-866407505 -1019459866 1164700503 -70257372 1562183696 -1732148352 -767282305 -1480573437 -1801226646
func.func @main(%arg0: tensor<3x5x1x5x1xi8>, %arg1: tensor<3x3x1x1x1xi32>) -> tensor<3x3x1x1x1xi32> {
  %0 = tensor.empty() : tensor<3x1x3xi8>
  %1 = linalg.pooling_ndhwc_min {strides = dense<[1, 1, 1]> : tensor<3xi64>, dilations = dense<[1, 1, 2]> : tensor<3xi64>}
      ins(%arg0, %0 : tensor<3x5x1x5x1xi8>, tensor<3x1x3xi8>) outs(%arg1 : tensor<3x3x1x1x1xi32>) -> tensor<3x3x1x1x1xi32>
  return %1 : tensor<3x3x1x1x1xi32>
}

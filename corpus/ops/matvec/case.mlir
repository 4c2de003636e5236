// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 64x1xi8=-59 75 29 107 -113 -115 -106 95 -79 40 -77 124 98 4 105 -54 89 56 -119 24 -59 -114 -3 -113 40 -118 107 44 -18 -68 -32 -117 93 -108 -65 99 -23 -107 47 122 60 -102 -39 119 -67 17 -71 75 -92 -2 19 -9 69 -5 -59 -50 -3 -81 -10 -3 48 -116 -53 -121
// mlirfuzz-input: 1xi8=84
func.func @main(%arg0: tensor<64x1xi8>, %arg1: tensor<1xi8>) -> tensor<64xi32> {
  %0 = arith.constant 7 : i32
  %1 = tensor.empty() : tensor<64xi32>
  %2 = linalg.fill ins(%0 : i32) outs(%1 : tensor<64xi32>) -> tensor<64xi32>
  %3 = linalg.matvec
      ins(%arg0, %arg1 : tensor<64x1xi8>, tensor<1xi8>) outs(%2 : tensor<64xi32>) -> tensor<64xi32>
  return %3 : tensor<64xi32>
}

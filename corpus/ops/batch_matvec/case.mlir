// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x7x8xi8=120 -44 -68 108 -45 93 -13 85 -22 -2 -57 -1 -88 -92 -109 107 -98 94 6 -54 -89 -59 48 -75 -67 30 -40 -84 43 -78 -114 -15 -31 -43 -56 -126 -34 20 -95 116 22 -61 0 -92 36 -97 -125 -3 89 48 -99 72 67 -73 125 -113
// mlirfuzz-input: 1x8xi8=25 14 -33 -77 115 101 -84 39
func.func @main(%arg0: tensor<1x7x8xi8>, %arg1: tensor<1x8xi8>) -> tensor<1x7xi16> {
  %0 = arith.constant 0 : i16
  %1 = tensor.empty() : tensor<1x7xi16>
  %2 = linalg.fill ins(%0 : i16) outs(%1 : tensor<1x7xi16>) -> tensor<1x7xi16>
  %3 = linalg.batch_matvec
      ins(%arg0, %arg1 : tensor<1x7x8xi8>, tensor<1x8xi8>) outs(%2 : tensor<1x7xi16>) -> tensor<1x7xi16>
  return %3 : tensor<1x7xi16>
}

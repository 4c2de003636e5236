// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 5x3x2x2xi8=-53 -17 60 -81 -66 -11 4 -61 89 74 49 30 -34 -96 29 7 -97 -70 -74 116 -94 -89 -83 -99 9 -50 70 -78 -49 83 -51 76 126 -89 -66 -3 13 -68 8 113 -53 111 -23 76 55 -54 93 123 73 105 2 3 -127 106 -35 66 -122 -122 -80 -103
// mlirfuzz-input: 1x3x4x2xi8=103 -42 -122 -122 -8 76 -80 -58 -83 110 7 87 59 -120 104 -77 92 53 10 -77 -95 -88 60 -72
// mlirfuzz-input: 5x1x2x4xi8=51 -1 -56 33 99 -115 99 67 25 84 60 -102 70 -64 12 -40 -55 -108 -84 124 -4 5 28 65 57 122 49 -25 -15 64 -119 -51 108 82 48 -100 105 -43 105 23
func.func @main(%arg0: tensor<5x3x2x2xi8>, %arg1: tensor<1x3x4x2xi8>, %arg2: tensor<5x1x2x4xi8>) -> tensor<5x1x2x4xi8> {
  %0 = linalg.mmt4d
      ins(%arg0, %arg1 : tensor<5x3x2x2xi8>, tensor<1x3x4x2xi8>) outs(%arg2 : tensor<5x1x2x4xi8>) -> tensor<5x1x2x4xi8>
  return %0 : tensor<5x1x2x4xi8>
}

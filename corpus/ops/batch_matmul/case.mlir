// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x4x3xi8=-72 59 91 42 -38 97 30 -18 105 -25 -65 75
// mlirfuzz-input: 1x3x5xi8=91 73 127 105 90 96 63 -127 -38 -2 -44 -43 -26 34 -97
// mlirfuzz-input: 1x4x5xi8=54 95 55 -125 -112 -38 84 -99 -20 34 -102 110 -102 -116 10 -45 -106 -17 -11 -116
func.func @main(%arg0: tensor<1x4x3xi8>, %arg1: tensor<1x3x5xi8>, %arg2: tensor<1x4x5xi8>) -> tensor<1x4x5xi8> {
  %0 = linalg.batch_matmul
      ins(%arg0, %arg1 : tensor<1x4x3xi8>, tensor<1x3x5xi8>) outs(%arg2 : tensor<1x4x5xi8>) -> tensor<1x4x5xi8>
  return %0 : tensor<1x4x5xi8>
}

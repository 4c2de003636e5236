// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1xi8=75
// mlirfuzz-input: 1x32xi8=-114 -104 89 -99 79 112 -108 11 -34 -54 -124 98 43 45 55 8 64 61 51 -16 13 -69 119 93 -1 115 2 -44 14 -120 -85 121
func.func @main(%arg0: tensor<1xi8>, %arg1: tensor<1x32xi8>) -> tensor<32xi32> {
  %0 = arith.constant 0 : i32
  %1 = tensor.empty() : tensor<32xi32>
  %2 = linalg.fill ins(%0 : i32) outs(%1 : tensor<32xi32>) -> tensor<32xi32>
  %3 = linalg.vecmat
      ins(%arg0, %arg1 : tensor<1xi8>, tensor<1x32xi8>) outs(%2 : tensor<32xi32>) -> tensor<32xi32>
  return %3 : tensor<32xi32>
}

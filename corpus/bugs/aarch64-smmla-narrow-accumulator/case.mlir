// mlirfuzz: compile-error on IREE 3.14.0: LLVMCPUVirtualVectorLoweringPass: 'arm_neon.intr.smmla' op operand #0 must be fixed-length vector of 32-bit signless integer values of length 4 of ranks 1, but got 'vector<4xi8>'
// mlirfuzz-target: aarch64
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-triple=aarch64-unknown-linux-gnu --iree-llvmcpu-target-cpu=generic --iree-input-demote-f64-to-f32=false --iree-llvmcpu-target-cpu-features=+dotprod,+i8mm
// mlirfuzz-input: 1x1x1x8xi8=-15 -122 -79 76 43 45 26 76
// mlirfuzz-input: 1x1x2x8xi8=-116 36 -5 86 -104 110 -61 99 -20 81 -21 49 28 -114 72 -79
// mlirfuzz-input: 1x1x1x2xi8=46 73
func.func @main(%arg0: tensor<1x1x1x8xi8>, %arg1: tensor<1x1x2x8xi8>, %arg2: tensor<1x1x1x2xi8>) -> tensor<1x1x1x2xi8> {
  %0 = linalg.mmt4d
      ins(%arg0, %arg1 : tensor<1x1x1x8xi8>, tensor<1x1x2x8xi8>) outs(%arg2 : tensor<1x1x1x2xi8>) -> tensor<1x1x1x2xi8>
  return %0 : tensor<1x1x1x2xi8>
}

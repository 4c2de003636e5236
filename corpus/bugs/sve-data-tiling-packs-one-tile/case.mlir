// mlirfuzz: mismatch (emulated) on IREE 3.14.0: result 0[8, 0]: expected 1, got 0; 1 of 9 elements wrong: only the last index of dim 0, all zero
// mlirfuzz-target: aarch64-sve128
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-triple=aarch64-unknown-linux-gnu --iree-llvmcpu-target-cpu=neoverse-v2 --iree-input-demote-f64-to-f32=false --iree-llvmcpu-enable-scalable-vectorization=true --iree-experimental-vscale-value=1 --iree-opt-data-tiling=true
// mlirfuzz-input: 1x9x2xi8=0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 0
// mlirfuzz-input: 1x1xi8=1
// mlirfuzz-input: 9x1xi32=0 0 0 0 0 0 0 0 0
func.func @main(%arg0: tensor<1x9x2xi8>, %arg1: tensor<1x1xi8>, %arg2: tensor<9x1xi32>) -> tensor<9x1xi32> {
  %0 = tensor.extract_slice %arg0[0, 0, 0] [1, 9, 1] [1, 1, 1] : tensor<1x9x2xi8> to tensor<9x1xi8>
  %1 = linalg.matmul
      ins(%0, %arg1 : tensor<9x1xi8>, tensor<1x1xi8>) outs(%arg2 : tensor<9x1xi32>) -> tensor<9x1xi32>
  return %1 : tensor<9x1xi32>
}

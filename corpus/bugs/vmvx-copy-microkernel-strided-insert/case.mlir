// mlirfuzz: mismatch on IREE 3.14.0: result 0[0, 2, 0]: expected 1, got 0; 1 of 3 elements wrong: only the last index of dim 1, all zero
// mlirfuzz-target: vmvx
// mlirfuzz-flags: --iree-hal-target-backends=vmvx --iree-input-demote-f64-to-f32=false --iree-vmvx-enable-microkernels
// mlirfuzz-input: 1x1x1xi32=0
// mlirfuzz-input: 1x3x1xi32=0 0 1
func.func @main(%arg0: tensor<1x1x1xi32>, %arg1: tensor<1x3x1xi32>) -> tensor<1x3x1xi32> {
  %0 = tensor.insert_slice %arg0 into %arg1[0, 1, 0] [1, 1, 1] [1, 2, 1] : tensor<1x1x1xi32> into tensor<1x3x1xi32>
  return %0 : tensor<1x3x1xi32>
}

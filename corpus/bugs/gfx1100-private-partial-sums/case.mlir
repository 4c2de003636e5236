// mlirfuzz: mismatch (emulated) on IREE 3.14.0: result 0[0, 0]: expected 1.0, got 0.0; 1 of 1 elements wrong: all zero
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1xf32=1
// mlirfuzz-input: 1x1x1xf32=1
// mlirfuzz-input: 1x1xf32=0
func.func @main(%arg0: tensor<1x?xf32>, %arg1: tensor<1x?x1xf32>, %arg2: tensor<1x1xf32>) -> tensor<1x1xf32> {
  %0 = linalg.batch_vecmat
      ins(%arg0, %arg1 : tensor<1x?xf32>, tensor<1x?x1xf32>) outs(%arg2 : tensor<1x1xf32>) -> tensor<1x1xf32>
  return %0 : tensor<1x1xf32>
}

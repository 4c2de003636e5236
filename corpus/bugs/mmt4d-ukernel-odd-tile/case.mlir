// mlirfuzz: mismatch on IREE 3.14.0: result 0[0, 0, 0, 0, 0]: expected 55.0, got 29.5; 112 of 112 elements wrong
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x2x8x1xf32=10 9.5 13.5 -3 -31 25.5 -21.5 19 20 -18 7.5 4 -18 -10.5 -25 19.5
// mlirfuzz-input: 1x1x2x14x1xf32=4.5 -15 -31 27.5 -13 -10.5 -2 25.5 21 -14 13 -15 -21.5 -25 0.5 14.5 28.5 -3.5 -18.5 23.5 -19.5 23 -18.5 -25.5 -11 17.5 23 7.5
// mlirfuzz-input: 1x1x1x8x14xf32=0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
func.func @main(%arg0: tensor<1x1x2x8x1xf32>, %arg1: tensor<1x1x2x14x1xf32>, %arg2: tensor<1x1x1x8x14xf32>) -> tensor<1x1x1x8x14xf32> {
  %0 = linalg.batch_mmt4d
      ins(%arg0, %arg1 : tensor<1x1x2x8x1xf32>, tensor<1x1x2x14x1xf32>) outs(%arg2 : tensor<1x1x1x8x14xf32>) -> tensor<1x1x1x8x14xf32>
  return %0 : tensor<1x1x1x8x14xf32>
}

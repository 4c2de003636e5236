// mlirfuzz: mismatch (emulated) on IREE 3.14.0: result 0[0, 0, 0, 0]: expected 1, got 0; 1 of 1 elements wrong: all zero
// mlirfuzz-target: aarch64
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-triple=aarch64-unknown-linux-gnu --iree-llvmcpu-target-cpu=generic --iree-input-demote-f64-to-f32=false --iree-llvmcpu-target-cpu-features=+dotprod,+i8mm
// mlirfuzz-input: 1x1x2x3xi32=0 0 0 0 1 0
// mlirfuzz-input: 1x1x2x2xi32=0 0 0 1
// mlirfuzz-input: 1x1x1x1xi32=0
func.func @main(%arg0: tensor<1x?x2x3xi32>, %arg1: tensor<1x?x2x2xi32>, %arg2: tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32> {
  %0 = linalg.conv_2d_nchw_fchw {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1 : tensor<1x?x2x3xi32>, tensor<1x?x2x2xi32>) outs(%arg2 : tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
  return %0 : tensor<1x1x1x1xi32>
}

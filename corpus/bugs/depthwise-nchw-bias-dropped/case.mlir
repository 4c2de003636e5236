// mlirfuzz: mismatch on IREE 3.0.0: result 0[0, 0, 0, 0]: expected 20.0, got 10.0; 64 of 64 elements wrong
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-input-demote-f64-to-f32=false --iree-llvmcpu-target-cpu=generic
// mlirfuzz-input: 1x4x6x6xf32=4 1 2 4 1 2 3 -2 -4 -2 -2 3 4 -4 0 3 -3 3 -3 0 3 -2 -1 -2 2 -2 4 0 0 0 1 0 0 4 3 3 2 1 -1 4 0 -3 3 -3 3 1 -3 -4 0 -4 -3 0 4 0 3 4 3 1 -1 0 -2 0 -1 -2 4 -4 -4 -3 4 2 3 -3 2 -1 0 -4 1 3 1 -3 0 -2 4 3 -3 0 4 3 2 1 -4 2 0 -4 -2 0 2 0 1 3 2 -1 1 1 -4 -4 1 -1 1 -2 -2 -3 -1 3 -1 -1 1 4 -1 1 -1 1 0 1 0 2 4 -3 1 -1 -1 -2 -4 -1 3 -4 -1 4 4 -3 -4 2 -4 -2
// mlirfuzz-input: 4x3x3xf32=0 3 -4 1 0 -3 3 3 0 4 1 4 4 1 -2 -3 1 -3 2 4 -2 0 -4 -3 -1 3 4 1 1 1 -4 -1 4 -1 -3 -2
func.func @main(%x: tensor<1x4x6x6xf32>, %w: tensor<4x3x3xf32>) -> tensor<1x4x4x4xf32> {
  %b = arith.constant dense<[10.0, 20.0, 30.0, 40.0]> : tensor<4xf32>
  %e = tensor.empty() : tensor<1x4x4x4xf32>
  %acc = linalg.broadcast ins(%b : tensor<4xf32>) outs(%e : tensor<1x4x4x4xf32>) dimensions = [0, 2, 3]
  %y = linalg.depthwise_conv_2d_nchw_chw {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%x, %w : tensor<1x4x6x6xf32>, tensor<4x3x3xf32>) outs(%acc : tensor<1x4x4x4xf32>) -> tensor<1x4x4x4xf32>
  return %y : tensor<1x4x4x4xf32>
}

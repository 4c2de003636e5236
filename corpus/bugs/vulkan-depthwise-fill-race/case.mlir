// mlirfuzz: mismatch on IREE 3.14.0: result 0[0, 1, 0, 0]: expected 42, got 0; 8 of 36 elements wrong: only index 1 of dim 1, all zero
// mlirfuzz-target: vulkan
// mlirfuzz-flags: --iree-hal-target-backends=vulkan-spirv --iree-vulkan-target=llvmpipe --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x3x9x8xi8=7 0 0 -3 0 1 -9 -9 6 -7 7 0 -5 1 -3 -8 7 2 7 6 -4 -4 2 0 -8 7 0 3 7 -6 7 8 1 -3 2 5 -8 -1 -8 5 0 7 -1 7 5 5 4 -4 -5 7 7 -7 -6 -5 -9 2 7 4 -7 -9 7 -5 5 -3 5 6 6 -9 -4 7 1 -3 7 2 -9 7 5 -8 8 0 8 -6 -7 3 -8 5 -4 -5 1 6 5 -6 4 -1 2 -7 -1 -4 -5 -3 -8 3 3 -4 2 0 1 2 3 5 1 -4 7 -8 2 -5 -7 0 0 6 2 2 0 1 1 -9 2 -1 6 -4 0 -3 1 8 -4 -7 5 -8 -1 -4 -4 2 -3 -5 -3 3 -1 3 8 -2 1 6 -3 -4 -1 2 1 0 -6 -8 -1 -3 -9 1 -7 8 4 5 3 -1 -4 -6 -5 -5 3 -9 8 1 -3 -2 1 2 5 0 -9 -2 5 -3 -4 -9 -6 8 5 -8 8 -9 1 -6 1 -7 -4 5 8 -7 7 -3 -9 -9 2 7 -3 -4 -8 6 -1 8
// mlirfuzz-input: 3x3x3xi8=5 4 3 -5 6 -1 -5 5 -9 3 8 5 4 0 -7 2 -3 -3 8 -6 8 3 1 -9 6 5 -9
func.func @main(%a: tensor<1x3x9x8xi8>, %b: tensor<3x3x3xi8>) -> tensor<1x3x4x3xi32> {
  %zi = arith.constant 0 : i8
  %z = arith.constant 0 : i32
  %p = tensor.pad %a low[0, 0, 0, 0] high[0, 0, 0, 0] {
  ^bb0(%i: index, %j: index, %k: index, %l: index):
    tensor.yield %zi : i8
  } : tensor<1x3x9x8xi8> to tensor<1x3x9x8xi8>
  %e = tensor.empty() : tensor<1x3x4x3xi32>
  %c = linalg.fill ins(%z : i32) outs(%e : tensor<1x3x4x3xi32>) -> tensor<1x3x4x3xi32>
  %r = linalg.depthwise_conv_2d_nchw_chw {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>} ins(%p, %b : tensor<1x3x9x8xi8>, tensor<3x3x3xi8>) outs(%c : tensor<1x3x4x3xi32>) -> tensor<1x3x4x3xi32>
  return %r : tensor<1x3x4x3xi32>
}

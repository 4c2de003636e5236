// mlirfuzz: mismatch (emulated) on IREE 20241104.1068: result 0[0, 0, 0, 0, 0]: expected 210, got 198; 2 of 2 elements wrong
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-hip-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x7x1x3xi8=1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1
// mlirfuzz-input: 1x2x7x1x3xi8=0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41
func.func @main(%a: tensor<1x1x7x1x3xi8>, %b: tensor<1x2x7x1x3xi8>) -> tensor<1x1x2x1x1xi32> {
  %z = arith.constant 0 : i32
  %0 = tensor.empty() : tensor<1x1x2x1x1xi32>
  %1 = linalg.fill ins(%z : i32) outs(%0 : tensor<1x1x2x1x1xi32>) -> tensor<1x1x2x1x1xi32>
  %2 = linalg.conv_2d_ngchw_gfchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%a, %b : tensor<1x1x7x1x3xi8>, tensor<1x2x7x1x3xi8>) outs(%1 : tensor<1x1x2x1x1xi32>) -> tensor<1x1x2x1x1xi32>
  return %2 : tensor<1x1x2x1x1xi32>
}

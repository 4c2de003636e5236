// mlirfuzz: compile-error on IREE 3.10.0: ConvertConvToChannelsLastPass: 'linalg.generic' op operand #2 must be variadic of shaped of any type values, but got 'i32'
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-input-demote-f64-to-f32=false --iree-llvmcpu-target-cpu=x86-64-v3 '--iree-preprocessing-pass-pipeline=builtin.module(iree-preprocessing-convert-conv-to-channels-last)'
// mlirfuzz-input: 1x3x6x6xi8=88 25 36 79 15 55 66 -55 -89 -40 -43 74 82 -99 -1 64 -74 59 -77 -7 63 -40 -32 -45 43 -50 98 -11 -5 0 16 10 1 99 61 58 40 24 -32 97 -7 -57 69 -68 71 22 -78 -92 -12 -93 -72 2 94 -7 61 83 64 25 -12 2 -47 -1 -25 -51 98 -98 -81 -62 93 38 76 -60 44 -27 -3 -100 23 66 32 -70 6 -47 92 76 -63 1 87 69 41 27 -92 48 -6 -82 -52 8 45 1 22 74 37 -28 28 19 -79 -89 32 -23
// mlirfuzz-input: 4x3x3x3xi8=19 -36 -55 -70 -24 63 -20 -25 15 95 -22 17 -13 21 -11 27 9 35 91 -70 12 -12 -29 -53 -90 -20 65 -81 -19 93 90 -57 -99 34 -98 -40 -1 74 -82 32 6 -74 69 69 -4 88 21 80 92 13 -44 -71 12 -62 50 85 -51 10 -91 -64 -25 76 93 28 16 13 -88 -25 96 -18 -58 -53 42 -93 93 75 13 -7 52 9 -5 -36 -11 50 -89 -95 44 -26 60 -94 81 -76 -17 93 -79 31 45 -15 -85 4 -14 74 36 -32 -89 18 -45 36
func.func @main(%x: tensor<1x3x6x6xi8>, %w: tensor<4x3x3x3xi8>) -> tensor<1x4x4x4xi32> {
  %zx = arith.constant 5 : i32
  %zw = arith.constant -3 : i32
  %z_c = arith.constant 0 : i32
  %z_e = tensor.empty() : tensor<1x4x4x4xi32>
  %z = linalg.fill ins(%z_c : i32) outs(%z_e : tensor<1x4x4x4xi32>) -> tensor<1x4x4x4xi32>
  %y = linalg.conv_2d_nchw_fchw_q {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>} ins(%x, %w, %zx, %zw : tensor<1x3x6x6xi8>, tensor<4x3x3x3xi8>, i32, i32) outs(%z : tensor<1x4x4x4xi32>) -> tensor<1x4x4x4xi32>
  return %y : tensor<1x4x4x4xi32>
}

// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2x1x1x2x5xi8=-89 -122 -60 -39 115 -46 125 38 -64 -85 59 9 48 20 -104 -11 -81 74 -120 -87
// mlirfuzz-input: 1x7x1x3x3xi8=42 44 -12 10 32 122 -90 -23 88 -51 -37 45 -62 -106 -14 70 6 -79 67 -18 -98 -116 89 -19 -17 -113 -64 -64 -27 -42 120 -59 122 1 19 -119 105 -116 -83 29 -71 99 -126 115 20 77 -115 125 -62 90 -11 66 -29 -106 -59 -14 99 -122 -47 34 71 100 -39
// mlirfuzz-input: i32=680912395
// mlirfuzz-input: i32=-31253434
func.func @main(%arg0: tensor<2x1x1x2x5xi8>, %arg1: tensor<1x7x1x3x3xi8>, %arg2: tensor<i32>, %arg3: tensor<i32>) -> tensor<2x1x7x1x3xi32> {
  %0 = arith.constant 0 : i8
  %1 = tensor.pad %arg0 low[0, 0, 0, 1, 3] high[0, 0, 0, 0, 2] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index, %i4: index):
    tensor.yield %0 : i8
  } : tensor<2x1x1x2x5xi8> to tensor<2x1x1x3x10xi8>
  %2 = tensor.extract %arg2[] : tensor<i32>
  %3 = tensor.extract %arg3[] : tensor<i32>
  %4 = arith.constant 0 : i32
  %5 = tensor.empty() : tensor<2x1x7x1x3xi32>
  %6 = linalg.fill ins(%4 : i32) outs(%5 : tensor<2x1x7x1x3xi32>) -> tensor<2x1x7x1x3xi32>
  %7 = linalg.conv_2d_ngchw_gfchw_q {strides = dense<[2, 2]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%1, %arg1, %2, %3 : tensor<2x1x1x3x10xi8>, tensor<1x7x1x3x3xi8>, i32, i32) outs(%6 : tensor<2x1x7x1x3xi32>) -> tensor<2x1x7x1x3xi32>
  return %7 : tensor<2x1x7x1x3xi32>
}

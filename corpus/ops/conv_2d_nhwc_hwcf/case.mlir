// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x1x3xi32=-445102690 1894236045 1831755846
// mlirfuzz-input: 1x5x3x5xi8=57 37 114 11 18 6 38 -49 -48 83 39 80 -97 113 -37 69 44 -103 33 -104 36 -49 -99 75 20 -62 19 -26 -51 -49 -41 88 -20 -12 47 -106 28 82 118 -71 -115 89 -37 23 111 -121 -124 -72 -11 117 -106 20 98 50 10 -19 36 102 -96 83 53 -14 67 126 7 -99 58 -125 -21 7 -40 12 -3 16 18
func.func @main(%arg0: tensor<1x1x1x3xi32>, %arg1: tensor<1x5x3x5xi8>) -> tensor<1x7x2x5xi32> {
  %0 = arith.constant -2 : i32
  %1 = tensor.pad %arg0 low[0, 3, 2, 0] high[0, 3, 3, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %0 : i32
  } : tensor<1x1x1x3xi32> to tensor<1x7x6x3xi32>
  %2 = arith.constant 2 : i32
  %3 = tensor.empty() : tensor<1x7x2x5xi32>
  %4 = linalg.fill ins(%2 : i32) outs(%3 : tensor<1x7x2x5xi32>) -> tensor<1x7x2x5xi32>
  %5 = linalg.conv_2d_nhwc_hwcf {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%1, %arg1 : tensor<1x7x6x3xi32>, tensor<1x5x3x5xi8>) outs(%4 : tensor<1x7x2x5xi32>) -> tensor<1x7x2x5xi32>
  return %5 : tensor<1x7x2x5xi32>
}

// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x3x1x1xi8=-116 -65 92
// mlirfuzz-input: 32x3x1x1xi8=-124 -31 115 101 50 -109 -67 115 118 -30 -97 -21 -75 -123 6 84 -12 -90 23 -78 -115 -9 -5 107 -49 45 -14 -78 19 96 108 -15 -104 28 66 68 -120 -104 14 -117 -25 37 -65 111 95 -19 88 58 -115 3 118 104 -31 67 -62 20 121 -15 12 38 121 69 69 123 -37 84 43 -6 -103 102 103 12 -1 -21 -97 75 60 -123 -32 -49 -60 -46 -3 64 34 -87 -26 73 2 -57 -116 -122 -32 60 71 56
// mlirfuzz-input: 1x32x1x1xi32=507776286 2131730094 -1313165891 876840047 1674514236 1448820893 1704017349 -1797937997 205853907 -1772993682 -249924974 2110618176 1887947841 493371529 2130455267 1140114183 -10374001 -1322218301 -1182433363 -1560392703 218435368 -426060748 -1255610438 875251297 -797328891 -479223233 2119921171 -1642325205 -1905816568 1631342821 -1784377051 -48085809
func.func @main(%arg0: tensor<1x3x1x1xi8>, %arg1: tensor<32x3x1x1xi8>, %arg2: tensor<1x32x1x1xi32>) -> tensor<1x32x1x1xi32> {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 0 : i32
  %2 = linalg.conv_2d_nchw_fchw_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1, %0, %1 : tensor<1x3x1x1xi8>, tensor<32x3x1x1xi8>, i32, i32) outs(%arg2 : tensor<1x32x1x1xi32>) -> tensor<1x32x1x1xi32>
  return %2 : tensor<1x32x1x1xi32>
}

// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2x1x4x1x4xf32=-51 -25 -39 18 -30 -58 43 -6 13 -23 22 -6 -48 13 -23 39 -28 -3 60 -54 20 23 2 8 9 32 39 -18 -19 -58 -28 -12
// mlirfuzz-input: 1x9x4x1x4xf32=28 -114 10 -40 116 -74 102 70 -26 104 -22 -44 -50 110 52 26 -106 -82 120 -90 -18 -104 -84 -82 -78 34 112 30 108 120 -30 12 56 110 -26 20 -118 -10 56 -14 -122 -4 -64 14 90 46 -2 -44 -110 -94 82 76 48 -10 46 -118 34 -126 -38 58 122 -60 -30 -120 -18 102 2 16 36 -46 -124 50 -70 24 -14 -36 62 -6 26 112 -58 112 108 -4 78 8 -86 -72 104 40 94 54 48 -120 -90 -88 38 -44 -86 68 116 32 54 10 70 -122 74 32 -62 -80 -90 4 30 -104 84 -36 -76 -98 44 -40 38 -88 -84 -2 10 -16 120 50 -114 -92 -18 -46 102 -54 -92 -10 12 -122 52 40 64 120 -98 116
func.func @main(%arg0: tensor<2x1x4x1x4xf32>, %arg1: tensor<1x9x4x1x4xf32>) -> tensor<2x1x9x1x1xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<2x1x9x1x1xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<2x1x9x1x1xf32>) -> tensor<2x1x9x1x1xf32>
  %3 = linalg.conv_2d_ngchw_gfchw {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1 : tensor<2x1x4x1x4xf32>, tensor<1x9x4x1x4xf32>) outs(%2 : tensor<2x1x9x1x1xf32>) -> tensor<2x1x9x1x1xf32>
  return %3 : tensor<2x1x9x1x1xf32>
}

// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2x2x23xf32=50 -28 -82 -100 42 122 46 108 -4 44 -104 22 100 38 -38 118 -108 -70 116 66 -82 -98 -44 -126 -42 -14 58 94 68 74 -16 -36 -102 112 70 74 54 48 12 22 -112 114 10 48 98 -108 10 46 44 -38 -42 -24 76 -16 -34 -52 -116 112 82 -114 28 -92 -36 -40 -16 -102 -124 48 36 82 112 -24 80 4 -76 -82 -2 24 62 52 -28 -70 -88 10 108 -70 -18 110 -92 -50 -68 28
func.func @main(%arg0: tensor<2x2x23xf32>) -> tensor<2x2x8xf32> {
  %0 = arith.constant 0xFF800000 : f32
  %1 = tensor.pad %arg0 low[0, 0, 1] high[0, 0, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index):
    tensor.yield %0 : f32
  } : tensor<2x2x23xf32> to tensor<2x2x24xf32>
  %2 = tensor.empty() : tensor<1xf32>
  %3 = arith.constant 0xFF800000 : f32
  %4 = tensor.empty() : tensor<2x2x8xf32>
  %5 = linalg.fill ins(%3 : f32) outs(%4 : tensor<2x2x8xf32>) -> tensor<2x2x8xf32>
  %6 = linalg.pooling_ncw_max {strides = dense<[3]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>}
      ins(%1, %2 : tensor<2x2x24xf32>, tensor<1xf32>) outs(%5 : tensor<2x2x8xf32>) -> tensor<2x2x8xf32>
  return %6 : tensor<2x2x8xf32>
}

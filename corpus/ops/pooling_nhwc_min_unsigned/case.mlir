// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x4x3x3xi32=1267024956 -450755197 1197216765 1509451600 -1770010599 852201601 505582761 -608231135 -2132202332 1934794686 46482150 1057350550 2096136732 -756690162 -1446929440 -1011491362 -1477530096 1163047315 -477306158 1888884173 -973251608 180080618 -1408901182 -2094148564 1563125809 -1924654120 -351152159 -279748345 1236334902 -591298012 -448104720 1579653907 1275594106 1454315060 -717384126 2124416801
func.func @main(%arg0: tensor<1x4x3x3xi32>) -> tensor<1x2x1x3xi32> {
  %0 = tensor.empty() : tensor<2x2xi32>
  %1 = arith.constant -1 : i32
  %2 = tensor.empty() : tensor<1x2x1x3xi32>
  %3 = linalg.fill ins(%1 : i32) outs(%2 : tensor<1x2x1x3xi32>) -> tensor<1x2x1x3xi32>
  %4 = linalg.pooling_nhwc_min_unsigned {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 2]> : tensor<2xi64>}
      ins(%arg0, %0 : tensor<1x4x3x3xi32>, tensor<2x2xi32>) outs(%3 : tensor<1x2x1x3xi32>) -> tensor<1x2x1x3xi32>
  return %4 : tensor<1x2x1x3xi32>
}

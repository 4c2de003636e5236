// mlirfuzz: compile-error on IREE 3.14.0: ConvertUnsupportedFloatArithPass: 'arith.bitcast' op requires the same shape for all operands and results
// mlirfuzz-target: aarch64-sve128
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-triple=aarch64-unknown-linux-gnu --iree-llvmcpu-target-cpu=neoverse-v2 --iree-input-demote-f64-to-f32=false --iree-llvmcpu-enable-scalable-vectorization=true --iree-experimental-vscale-value=1
// mlirfuzz-input: 2x2x1x1xf32=-2 -51 -43 -51
// mlirfuzz-input: 1x2x1x1xf32=52 44
// mlirfuzz-input: 2x1x1x1xf32=-50 -31
func.func @main(%arg0: tensor<2x2x1x1xf32>, %arg1: tensor<1x2x1x1xf32>, %arg2: tensor<2x1x1x1xf32>) -> tensor<2x1x1x1xf8E5M2FNUZ> {
  %0 = linalg.conv_2d_nchw_fchw {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1 : tensor<2x2x1x1xf32>, tensor<1x2x1x1xf32>) outs(%arg2 : tensor<2x1x1x1xf32>) -> tensor<2x1x1x1xf32>
  %1 = tensor.empty() : tensor<2x1x1x1xf8E5M2FNUZ>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%0 : tensor<2x1x1x1xf32>) outs(%1 : tensor<2x1x1x1xf8E5M2FNUZ>) {
  ^bb0(%x0: f32, %x1: f8E5M2FNUZ):
    %t0 = arith.truncf %x0 : f32 to f8E5M2FNUZ
    linalg.yield %t0 : f8E5M2FNUZ
  } -> tensor<2x1x1x1xf8E5M2FNUZ>
  return %2 : tensor<2x1x1x1xf8E5M2FNUZ>
}

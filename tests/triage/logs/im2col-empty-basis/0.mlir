// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false --iree-global-opt-use-im2col-for-convs --iree-opt-data-tiling=true
func.func @main(%arg0: tensor<1x3x2x?xi8>, %arg1: tensor<2x1x2x?xi8>, %arg2: tensor<1x2x1x2xi32>) -> tensor<1x2x1x2xi32> {
  %0 = linalg.conv_2d_nhwc_fhwc {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1 : tensor<1x3x2x?xi8>, tensor<2x1x2x?xi8>) outs(%arg2 : tensor<1x2x1x2xi32>) -> tensor<1x2x1x2xi32>
  return %0 : tensor<1x2x1x2xi32>
}

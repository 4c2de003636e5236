// mlirfuzz: compile-error on IREE 3.14.0: TileAndDistributeToWorkgroupsUsingForallOpPass: slice along dimension 0 runs out-of-bounds: 2 >= 2
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x3x1x1xf32=-8 -204 -172
// mlirfuzz-input: 1x1x1x2x1xf32=-14.25 13
// mlirfuzz-input: 1x1x1x1x1xf32=200
func.func @main(%arg0: tensor<1x1x3x1x1xf32>, %arg1: tensor<1x1x1x2x1xf32>, %arg2: tensor<1x?x1x1x1xf32>) -> tensor<1x?x1x1x1xf32> {
  %0 = linalg.conv_2d_nhwgc_gfhwc {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1 : tensor<1x1x3x1x1xf32>, tensor<1x1x1x2x1xf32>) outs(%arg2 : tensor<1x?x1x1x1xf32>) -> tensor<1x?x1x1x1xf32>
  return %0 : tensor<1x?x1x1x1xf32>
}

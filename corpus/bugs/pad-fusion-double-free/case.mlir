// mlirfuzz: compile-crash on IREE 3.14.0: double free or corruption (out)
// mlirfuzz-target: aarch64
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-triple=aarch64-unknown-linux-gnu --iree-llvmcpu-target-cpu=generic --iree-input-demote-f64-to-f32=false --iree-llvmcpu-target-cpu-features=+dotprod,+i8mm --iree-dispatch-creation-enable-fuse-padding-into-linalg-consumer-ops
// mlirfuzz-input: 1x1x1x1x1xf32=-4
// mlirfuzz-input: 1x1x2x2x1xf32=-12.75 -10.25 -13.25 14.75
// mlirfuzz-input: 1x2x2x1x1xf32=200 -124 -228 212
func.func @main(%arg0: tensor<1x1x1x1x1xf32>, %arg1: tensor<1x1x2x2x1xf32>, %arg2: tensor<1x2x2x1x1xf32>) -> tensor<1x2x2x1x1xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.pad %arg0 low[0, 1, 1, 0, 0] high[0, 1, 1, 0, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index, %i4: index):
    tensor.yield %0 : f32
  } : tensor<1x1x1x1x1xf32> to tensor<1x3x3x1x1xf32>
  %2 = linalg.conv_2d_nhwgc_gfhwc {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%1, %arg1 : tensor<1x3x3x1x1xf32>, tensor<1x1x2x2x1xf32>) outs(%arg2 : tensor<1x2x2x1x1xf32>) -> tensor<1x2x2x1x1xf32>
  return %2 : tensor<1x2x2x1x1xf32>
}

// mlirfuzz: compile-error on IREE 3.14.0: VerifyWorkgroupDistributionPass: 'linalg.generic' op write affecting operations on global resources are restricted to workgroup distributed contexts.
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x1xf32=-4
// mlirfuzz-input: 1x1x2xf32=-408 -328
// mlirfuzz-input: 1x1x2xf32=208 176
func.func @main(%arg0: tensor<1x1x1xf32>, %arg1: tensor<1x1x2xf32>, %arg2: tensor<1x1x2xf32>) -> tensor<2x2x3xf32> {
  %0 = linalg.batch_matmul
      ins(%arg0, %arg1 : tensor<1x1x1xf32>, tensor<1x1x2xf32>) outs(%arg2 : tensor<1x1x2xf32>) -> tensor<1x1x2xf32>
  %1 = arith.constant 1.0 : f32
  %2 = tensor.pad %0 low[0, 1, 0] high[1, 0, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index):
    tensor.yield %1 : f32
  } : tensor<1x1x2xf32> to tensor<2x2x2xf32>
  %3 = arith.constant 0.0 : f32
  %4 = tensor.pad %2 low[0, 0, 0] high[0, 0, 1] {
  ^bb0(%i0: index, %i1: index, %i2: index):
    tensor.yield %3 : f32
  } : tensor<2x2x2xf32> to tensor<2x2x3xf32>
  return %4 : tensor<2x2x3xf32>
}

// mlirfuzz: compile-error on IREE 3.14.0: LowerUKernelOpsToCallsPass: 'iree_codegen.ukernel.generic' op failed to lower micro kernel operation to function call
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false --iree-opt-data-tiling=true --iree-llvmcpu-enable-ukernels=all
// mlirfuzz-input: 1x1x1xf32=-2
// mlirfuzz-input: 1x1x2xf32=-43 -51
// mlirfuzz-input: 2xf32=-59 -57
func.func @main(%arg0: tensor<1x1x1xf32>, %arg1: tensor<1x1x2xf32>, %arg2: tensor<2xf32>) -> (tensor<1x1x2xf32>, tensor<1x1x2xf16>) {
  %0 = tensor.empty() : tensor<1x1x2xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%arg2 : tensor<2xf32>) outs(%0 : tensor<1x1x2xf32>) {
  ^bb0(%x0: f32, %x1: f32):
    linalg.yield %x0 : f32
  } -> tensor<1x1x2xf32>
  %2 = linalg.batch_matmul indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
      ins(%arg0, %arg1 : tensor<1x1x1xf32>, tensor<1x1x2xf32>) outs(%1 : tensor<1x1x2xf32>) -> tensor<1x1x2xf32>
  %3 = tensor.empty() : tensor<1x1x2xf16>
  %4 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%2 : tensor<1x1x2xf32>) outs(%3 : tensor<1x1x2xf16>) {
  ^bb0(%x0: f32, %x1: f16):
    %t0 = arith.truncf %x0 : f32 to f16
    linalg.yield %t0 : f16
  } -> tensor<1x1x2xf16>
  return %2, %4 : tensor<1x1x2xf32>, tensor<1x1x2xf16>
}

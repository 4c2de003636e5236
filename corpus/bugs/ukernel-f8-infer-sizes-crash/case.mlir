// mlirfuzz: compile-crash on IREE 3.14.0: GenericVectorizationPass: SIGSEGV in mlir::iree_compiler::inferSizesFromIR from mlir::iree_compiler::GenericVectorizationPass::runOnOperation
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false --iree-opt-data-tiling=true --iree-llvmcpu-enable-ukernels=all
// mlirfuzz-input: 1x2x1xf32=-4 -102
// mlirfuzz-input: 1x1x1xf8E5M2=-6
// mlirfuzz-input: 1x2x1xf32=-14.25 13
func.func @main(%arg0: tensor<1x2x1xf32>, %arg1: tensor<1x1x1xf8E5M2>, %arg2: tensor<1x2x1xf32>) -> tensor<1x2x1xf32> {
  %0 = tensor.empty() : tensor<1x1x1xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%arg1 : tensor<1x1x1xf8E5M2>) outs(%0 : tensor<1x1x1xf32>) {
  ^bb0(%x0: f8E5M2, %x1: f32):
    %t0 = arith.extf %x0 : f8E5M2 to f32
    linalg.yield %t0 : f32
  } -> tensor<1x1x1xf32>
  %2 = linalg.batch_matmul
      ins(%arg0, %1 : tensor<1x2x1xf32>, tensor<1x1x1xf32>) outs(%arg2 : tensor<1x2x1xf32>) -> tensor<1x2x1xf32>
  return %2 : tensor<1x2x1xf32>
}

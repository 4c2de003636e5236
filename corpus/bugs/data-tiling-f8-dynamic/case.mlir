// mlirfuzz: compile-error on IREE 3.14.0: ReconcileTranslationInfoPass: 'affine.delinearize_index' op no basis element may be statically non-positive
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false --iree-opt-data-tiling=true
// mlirfuzz-input: 2x1xf8E5M2=-1 -6
// mlirfuzz-input: 1x1xf32=-328
// mlirfuzz-input: 2x1xf32=-14.25 13
func.func @main(%arg0: tensor<2x?xf8E5M2>, %arg1: tensor<1x?xf32>, %arg2: tensor<2x1xf32>) -> tensor<2x1xf32> {
  %c1 = arith.constant 1 : index
  %s0 = tensor.dim %arg0, %c1 : tensor<2x?xf8E5M2>
  %0 = tensor.empty(%s0) : tensor<2x?xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<2x?xf8E5M2>) outs(%0 : tensor<2x?xf32>) {
  ^bb0(%x0: f8E5M2, %x1: f32):
    %t0 = arith.extf %x0 : f8E5M2 to f32
    linalg.yield %t0 : f32
  } -> tensor<2x?xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%1, %arg1 : tensor<2x?xf32>, tensor<1x?xf32>) outs(%arg2 : tensor<2x1xf32>) {
  ^bb0(%x0: f32, %x1: f32, %x2: f32):
    %t0 = arith.mulf %x0, %x1 : f32
    %t1 = arith.addf %x2, %t0 : f32
    linalg.yield %t1 : f32
  } -> tensor<2x1xf32>
  return %2 : tensor<2x1xf32>
}

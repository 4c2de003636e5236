// mlirfuzz: compile-error on IREE 3.14.0: PadLinalgOpsPass: failed to infer expectedType from sourceType 'tensor<1x1xi32>', specified resultType is 'tensor<1x16x16xi32>'
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false '--iree-preprocessing-pass-pipeline=builtin.module(util.func(iree-preprocessing-pad-linalg-ops{pad-size=16}))'
// mlirfuzz-input: 1x1xi32=-2033749601
// mlirfuzz-input: 1x1x1xi32=1281962364
// mlirfuzz-input: 1x1x1xi32=767405004
func.func @main(%arg0: tensor<1x1xi32>, %arg1: tensor<1x1x1xi32>, %arg2: tensor<1x1x1xi32>) -> tensor<1x1x1xi32> {
  %0 = linalg.batch_matmul indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
      ins(%arg0, %arg1 : tensor<1x1xi32>, tensor<1x1x1xi32>) outs(%arg2 : tensor<1x1x1xi32>) -> tensor<1x1x1xi32>
  return %0 : tensor<1x1x1xi32>
}

// mlirfuzz: compile-crash on IREE 3.14.0: TileAndDistributeToWorkgroupsUsingForallOpPass: SIGSEGV in mlir::dispatchIndexOpFoldResult from mlir::iree_compiler::TileAndDistributeToWorkgroupsUsingForallOpPass::runOnOperation
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x1xf32=1.1176220178604126
// mlirfuzz-input: 1x2xi32=6 5
// mlirfuzz-input: 2xf32=-0.8035872578620911 0.6014277338981628
// mlirfuzz-input: 2xf32=-0.07499324530363083 0.059693194925785065
func.func @main(%arg0: tensor<1x1x1xf32>, %arg1: tensor<1x2xi32>, %arg2: tensor<2xf32>, %arg3: tensor<2xf32>) -> tensor<1x1x1xf32> {
  %0 = tensor.empty() : tensor<1x2x2x1xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%arg1 : tensor<1x2xi32>) outs(%0 : tensor<1x2x2x1xf32>) {
  ^bb0(%x0: i32, %x1: f32):
    %t0 = linalg.index 2 : index
    %t1 = tensor.extract %arg2[%t0] : tensor<2xf32>
    linalg.yield %t1 : f32
  } -> tensor<1x2x2x1xf32>
  %2 = tensor.empty() : tensor<1x2x2x1xf32>
  %3 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%arg1 : tensor<1x2xi32>) outs(%2 : tensor<1x2x2x1xf32>) {
  ^bb0(%x0: i32, %x1: f32):
    %t0 = linalg.index 2 : index
    %t1 = tensor.extract %arg3[%t0] : tensor<2xf32>
    linalg.yield %t1 : f32
  } -> tensor<1x2x2x1xf32>
  %4 = arith.constant 0.0 : f32
  %5 = tensor.empty() : tensor<1x1x1xf32>
  %6 = iree_linalg_ext.attention <indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d2)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d3, d4, d2)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d3, d4, d5)>, affine_map<(d0, d1, d2, d3, d4, d5) -> ()>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d5)>]>
      ins(%arg0, %1, %3, %4 : tensor<1x1x1xf32>, tensor<1x2x2x1xf32>, tensor<1x2x2x1xf32>, f32) outs(%5 : tensor<1x1x1xf32>) {
  ^bb0(%x0: f32):
    iree_linalg_ext.yield %x0 : f32
  } -> tensor<1x1x1xf32>
  return %6 : tensor<1x1x1xf32>
}

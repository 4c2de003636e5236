// mlirfuzz: compile-crash on IREE 3.14.0: VectorReductionToGPUPass: SIGSEGV in mlir::Type::getContext from mlir::VectorType::get
// mlirfuzz-target: vulkan
// mlirfuzz-flags: --iree-hal-target-backends=vulkan-spirv --iree-vulkan-target=llvmpipe --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x2xi32=-2033749601 1281962364
// mlirfuzz-input: 1x1x1xi32=767405004
// mlirfuzz-input: 1x2x1xi32=1289984716 612502652
func.func @main(%arg0: tensor<1x?x2xi32>, %arg1: tensor<1x?x1xi32>, %arg2: tensor<1x2x1xi32>) -> tensor<1x2x1xi32> {
  %0 = linalg.batch_matmul indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
      ins(%arg0, %arg1 : tensor<1x?x2xi32>, tensor<1x?x1xi32>) outs(%arg2 : tensor<1x2x1xi32>) -> tensor<1x2x1xi32>
  %1 = tensor.empty() : tensor<1x2x1xi32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%0 : tensor<1x2x1xi32>) outs(%1 : tensor<1x2x1xi32>) {
  ^bb0(%x0: i32, %x1: i32):
    %t0 = linalg.index 2 : index
    %t1 = linalg.index 1 : index
    %t2 = arith.cmpi sle, %t0, %t1 : index
    %t3 = arith.constant -7 : i32
    %t4 = arith.select %t2, %x0, %t3 : i32
    linalg.yield %t4 : i32
  } -> tensor<1x2x1xi32>
  return %2 : tensor<1x2x1xi32>
}

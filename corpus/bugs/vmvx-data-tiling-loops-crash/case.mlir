// mlirfuzz: compile-crash on IREE 3.14.0: LinalgExtToLoopsPass: SIGSEGV in mlir::getValueOrCreateConstantIndexOp from mlir::detail::TilingInterfaceInterfaceTraits::FallbackModel
// mlirfuzz-target: vmvx
// mlirfuzz-flags: --iree-hal-target-backends=vmvx --iree-input-demote-f64-to-f32=false --iree-opt-data-tiling=true
// mlirfuzz-input: 2x2x1xi32=-2033749601 1281962364 767405004 1289984716
// mlirfuzz-input: 2x1x1xi32=612502652 1448442740
// mlirfuzz-input: 2x2x1xi32=1854937222 1673347898 1371041013 835545885
func.func @main(%arg0: tensor<2x2x1xi32>, %arg1: tensor<2x1x1xi32>, %arg2: tensor<2x2x1xi32>) -> tensor<2x2x1xi32> {
  %0 = arith.constant 1 : i32
  %1 = arith.constant 0 : i32
  %2 = linalg.quantized_batch_matmul
      ins(%arg0, %arg1, %0, %1 : tensor<2x2x1xi32>, tensor<2x1x1xi32>, i32, i32) outs(%arg2 : tensor<2x2x1xi32>) -> tensor<2x2x1xi32>
  return %2 : tensor<2x2x1xi32>
}

// mlirfuzz: compile-crash on IREE 3.10.0: HoistEncodingOpsPass: SIGSEGV in mlir::AffineMap::isIdentity from mlir::iree_compiler::IREE::Encoding::detail::EncodingPropagationAttrInterfaceInterfaceTraits::FallbackModel
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-input-demote-f64-to-f32=false --iree-llvmcpu-target-cpu=x86-64-v3 --iree-opt-data-tiling=true
// mlirfuzz-input: 3x4xf32=4 1 2 4 1 2 3 -2 -4 -2 -2 3
// mlirfuzz-input: 4x5xf32=4 -4 0 3 -3 3 -3 0 3 -2 -1 -2 2 -2 4 0 0 0 1 0
func.func @main(%a: tensor<3x4xf32>, %b: tensor<4x5xf32>) -> tensor<2x3x5xf32> {
  %z_c = arith.constant 0.0 : f32
  %z_e = tensor.empty() : tensor<3x5xf32>
  %z = linalg.fill ins(%z_c : f32) outs(%z_e : tensor<3x5xf32>) -> tensor<3x5xf32>
  %m = linalg.matmul ins(%a, %b : tensor<3x4xf32>, tensor<4x5xf32>) outs(%z : tensor<3x5xf32>) -> tensor<3x5xf32>
  %e = tensor.empty() : tensor<2x3x5xf32>
  %y = linalg.broadcast ins(%m : tensor<3x5xf32>) outs(%e : tensor<2x3x5xf32>) dimensions = [0]
  return %y : tensor<2x3x5xf32>
}

// mlirfuzz: compile-crash on IREE 3.14.0: LLVMCPUSelectLoweringStrategyPass: SIGFPE in mlir::iree_compiler::limitVectorTileSizes from mlir::iree_compiler::getMmt4dLoweringConfig
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x1x1x1xi32=-2033749601
// mlirfuzz-input: 1x1x1x1x1xi32=1281962364
// mlirfuzz-input: 1x1x1x1x1xi32=767405004
func.func @main(%arg0: tensor<1x1x1x1x?xi32>, %arg1: tensor<1x1x1x1x?xi32>, %arg2: tensor<1x1x1x1x1xi32>) -> tensor<1x1x1x1x1xi32> {
  %0 = linalg.batch_mmt4d
      ins(%arg0, %arg1 : tensor<1x1x1x1x?xi32>, tensor<1x1x1x1x?xi32>) outs(%arg2 : tensor<1x1x1x1x1xi32>) -> tensor<1x1x1x1x1xi32>
  return %0 : tensor<1x1x1x1x1xi32>
}

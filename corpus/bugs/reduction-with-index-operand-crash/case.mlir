// mlirfuzz: compile-crash on IREE 3.14.0: LLVMCPUSelectLoweringStrategyPass: SIGSEGV in mlir::FloatType::getWidth from mlir::Type::getIntOrFloatBitWidth
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2x1xf32=1.1176220178604126 -1.3871248960494995
// mlirfuzz-input: 2xf32=-0.4265716075897217 -0.8035872578620911
func.func @main(%arg0: tensor<2x?xf32>, %arg1: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%arg0 : tensor<2x?xf32>) outs(%arg1 : tensor<2xf32>) {
  ^bb0(%x0: f32, %x1: f32):
    %t0 = arith.addf %x0, %x1 : f32
    linalg.yield %t0 : f32
  } -> tensor<2xf32>
  %c1 = arith.constant 1 : index
  %s0 = tensor.dim %arg0, %c1 : tensor<2x?xf32>
  %1 = tensor.empty() : tensor<2xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>, affine_map<(d0) -> (d0)>],
      iterator_types = ["parallel"]}
      ins(%0, %s0 : tensor<2xf32>, index) outs(%1 : tensor<2xf32>) {
  ^bb0(%x0: f32, %x1: index, %x2: f32):
    %t0 = arith.index_cast %x1 : index to i32
    %t1 = arith.sitofp %t0 : i32 to f32
    %t2 = arith.divf %x0, %t1 : f32
    linalg.yield %t2 : f32
  } -> tensor<2xf32>
  return %2 : tensor<2xf32>
}

// mlirfuzz: compile-error on IREE 3.14.0: SerializeTargetExecutablesPass: LLVM Translation failed for operation: builtin.unrealized_conversion_cast
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2xi32=1 1
// mlirfuzz-input: 2x3xf32=-0.4265716075897217 -0.8035872578620911 0.6014277338981628 -0.07499324530363083 0.059693194925785065 -0.03200608864426613
func.func @main(%arg0: tensor<2xi32>, %arg1: tensor<2x3xf32>) -> tensor<2x1xf32> {
  %0 = tensor.empty() : tensor<2x1xf32>
  %1 = tensor.extract_slice %arg1[0, 0] [2, 2] [1, 2] : tensor<2x3xf32> to tensor<2x2xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<2xi32>) outs(%0 : tensor<2x1xf32>) {
  ^bb0(%x0: i32, %x1: f32):
    %t0 = arith.index_cast %x0 : i32 to index
    %t1 = linalg.index 1 : index
    %t2 = tensor.extract %1[%t0, %t1] : tensor<2x2xf32>
    linalg.yield %t2 : f32
  } -> tensor<2x1xf32>
  return %2 : tensor<2x1xf32>
}

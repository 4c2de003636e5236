// mlirfuzz: compile-error on IREE 3.14.0: EmulateNarrowTypePass: failed to legalize operation 'vector.maskedload' that was explicitly marked illegal: %20 = "vector.maskedload"(%9, %12, %19, %0) : (memref<12xi4>, index, vector<8xi1>, vector<8xi4>) -> vector<8xi4>
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x3x4xi4=-1 -8 -5 4 2 2 1 4 -8 2 -1 5
func.func @main(%arg0: tensor<1x3x4xi4>) -> tensor<1x3x4xi32> {
  %0 = tensor.empty() : tensor<1x3x4xi32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%arg0 : tensor<1x3x4xi4>) outs(%0 : tensor<1x3x4xi32>) {
  ^bb0(%x0: i4, %x1: i32):
    %t0 = arith.extui %x0 : i4 to i32
    linalg.yield %t0 : i32
  } -> tensor<1x3x4xi32>
  return %1 : tensor<1x3x4xi32>
}

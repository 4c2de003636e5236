// mlirfuzz: mismatch on IREE 3.14.0: result 0[1, 12]: expected 2147483647, got -2147483648; 1 of 32 elements wrong
// mlirfuzz-target: vulkan
// mlirfuzz-flags: --iree-hal-target-backends=vulkan-spirv --iree-vulkan-target=llvmpipe --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2x4xi8=0 0 0 0 0 0 0 -2
// mlirfuzz-input: 16x4xi8=0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 0 0 0 0 0 0 0 0 0 0 0 0
// mlirfuzz-input: 2x16xi32=0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 -2147483647 0 0 0
func.func @main(%arg0: tensor<2x4xi8>, %arg1: tensor<16x4xi8>, %arg2: tensor<2x16xi32>) -> tensor<2x16xi32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%arg0, %arg1 : tensor<2x4xi8>, tensor<16x4xi8>) outs(%arg2 : tensor<2x16xi32>) {
  ^bb0(%x0: i8, %x1: i8, %x2: i32):
    %t0 = arith.extsi %x0 : i8 to i32
    %t1 = arith.extsi %x1 : i8 to i32
    %t2 = arith.muli %t0, %t1 : i32
    %t3 = arith.addi %x2, %t2 : i32
    linalg.yield %t3 : i32
  } -> tensor<2x16xi32>
  return %0 : tensor<2x16xi32>
}

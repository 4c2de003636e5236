// mlirfuzz: flaky on IREE 3.14.0: result 0[0, 0, 0]: expected 272, got -268400218; 2 of 2 elements wrong (varies; failed in 100 of 100 runs)
// mlirfuzz-target: vulkan
// mlirfuzz-flags: --iree-hal-target-backends=vulkan-spirv --iree-vulkan-target=llvmpipe --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 16x2x1xi32=3 -116 110 121 75 67 -40 -94 -13 -59 5 -55 -25 72 32 82 98 124 12 -54 -32 85 -52 -97 -6 45 125 56 -111 96 91 101
// mlirfuzz-input: 1x2x1xi32=0 0
func.func @main(%arg0: tensor<16x2x1xi32>, %arg1: tensor<1x2x1xi32>) -> tensor<1x2x1xi32> {
  %0 = tensor.empty() : tensor<16x2xi32>
  %1 = linalg.unpack %arg0 outer_dims_perm = [0, 1] inner_dims_pos = [1] inner_tiles = [1]
      into %0 : tensor<16x2x1xi32> -> tensor<16x2xi32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d3, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%1 : tensor<16x2xi32>) outs(%arg1 : tensor<1x2x1xi32>) {
  ^bb0(%x0: i32, %x1: i32):
    %t0 = arith.addi %x1, %x0 : i32
    linalg.yield %t0 : i32
  } -> tensor<1x2x1xi32>
  return %2 : tensor<1x2x1xi32>
}

// mlirfuzz: mismatch on IREE 3.14.0: result 0[0, 0]: expected 0, got 16; 1 of 2 elements wrong: only index 0 of dim 1
// mlirfuzz-target: vulkan
// mlirfuzz-flags: --iree-hal-target-backends=vulkan-spirv --iree-vulkan-target=llvmpipe --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x2xi4=0 1
func.func @main(%arg0: tensor<1x2xi4>) -> tensor<1x2xi16> {
  %0 = tensor.empty() : tensor<1x2xi16>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<1x2xi4>) outs(%0 : tensor<1x2xi16>) {
  ^bb0(%x0: i4, %x1: i16):
    %t0 = arith.extsi %x0 : i4 to i16
    linalg.yield %t0 : i16
  } -> tensor<1x2xi16>
  return %1 : tensor<1x2xi16>
}

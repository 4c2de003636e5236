// mlirfuzz: compile-error on IREE 3.14.0: SPIRVTileAndDistributePass: 'func.func' op failed to tile to invocations
// mlirfuzz-target: vulkan
// mlirfuzz-flags: --iree-hal-target-backends=vulkan-spirv --iree-vulkan-target=llvmpipe --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x1x2x1xi32=-2033749601 1281962364
func.func @main(%arg0: tensor<1x1x1x2x1xi32>) -> tensor<1x1x1x2xi32> {
  %0 = tensor.empty() : tensor<1x1x1x2xi32>
  %1 = linalg.unpack %arg0 outer_dims_perm = [0, 1, 2, 3] inner_dims_pos = [3] inner_tiles = [1]
      into %0 : tensor<1x1x1x2x1xi32> -> tensor<1x1x1x2xi32>
  return %1 : tensor<1x1x1x2xi32>
}

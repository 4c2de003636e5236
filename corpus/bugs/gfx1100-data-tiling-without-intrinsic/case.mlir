// mlirfuzz: compile-error on IREE 3.14.0: MaterializeDeviceEncodingPass: failed to legalize operation 'linalg.batch_matvec' that was explicitly marked illegal: %16 = "linalg.batch_matvec"(%11, %13, %15) <{operandSegmentSizes = array<i32: 2, 1>}> ({...}) {linalg.memoized_indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>]} : (tensor<1x2x1xf32, #iree_encoding.encoding<operand_index = 0 : index, op_type = matmul, element_types = [f32, f32, f32], user_indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iteration_sizes = [1, 2, 1]>>, tensor<1x1xf32, #iree_encoding.encoding<operand_index = 1 : index, op_type = matmul, element_types = [f32, f32, f32], user_indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iteration_sizes = [1, 2, 1]>>, tensor<1x2xf32, #iree_encoding.encoding<operand_index = 2 : index, op_type = matmul, element_types = [f32, f32, f32], user_indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iteration_sizes = [1, 2, 1]>>) -> tensor<1x2xf32, #iree_encoding.encoding<operand_index = 2 : index, op_type = matmul, element_types = [f32, f32, f32], user_indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iteration_sizes = [1, 2, 1]>>
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false --iree-opt-data-tiling=true
// mlirfuzz-input: 1x2x1xf32=-4 -102
// mlirfuzz-input: 1x1xf32=-424
// mlirfuzz-input: 1x2xf32=208 176
func.func @main(%arg0: tensor<1x2x1xf32>, %arg1: tensor<1x1xf32>, %arg2: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %0 = linalg.batch_matvec
      ins(%arg0, %arg1 : tensor<1x2x1xf32>, tensor<1x1xf32>) outs(%arg2 : tensor<1x2xf32>) -> tensor<1x2xf32>
  return %0 : tensor<1x2xf32>
}

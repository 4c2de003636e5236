// mlirfuzz: compile-error on IREE 3.14.0: ConversionPass: failed to legalize operation 'arith.fptoui' that was explicitly marked illegal: %19 = "arith.fptoui"(%18) : (f32) -> i8
// mlirfuzz-target: vmvx
// mlirfuzz-flags: --iree-hal-target-backends=vmvx --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x1xf32=1.1176220178604126
func.func @main(%arg0: tensor<1x1x1xf32>) -> tensor<1x1x1xi8> {
  %0 = tensor.empty() : tensor<1x1x1xi8>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%arg0 : tensor<1x1x1xf32>) outs(%0 : tensor<1x1x1xi8>) {
  ^bb0(%x0: f32, %x1: i8):
    %t0 = arith.fptoui %x0 : f32 to i8
    linalg.yield %t0 : i8
  } -> tensor<1x1x1xi8>
  return %1 : tensor<1x1x1xi8>
}

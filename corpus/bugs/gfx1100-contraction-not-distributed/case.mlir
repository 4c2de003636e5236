// mlirfuzz: compile-error on IREE 3.14.0: LLVMGPUVectorDistributePass: 'func.func' op failed to distribute
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1xf16=-4
// mlirfuzz-input: 1xf8E4M3FNUZ=-13
// mlirfuzz-input: f32=-424
func.func @main(%arg0: tensor<?xf16>, %arg1: tensor<?xf8E4M3FNUZ>, %arg2: tensor<f32>) -> tensor<f32> {
  %c0 = arith.constant 0 : index
  %s0 = tensor.dim %arg0, %c0 : tensor<?xf16>
  %0 = tensor.empty(%s0) : tensor<?xf16>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
      iterator_types = ["parallel"]}
      ins(%arg1 : tensor<?xf8E4M3FNUZ>) outs(%0 : tensor<?xf16>) {
  ^bb0(%x0: f8E4M3FNUZ, %x1: f16):
    %t0 = arith.extf %x0 : f8E4M3FNUZ to f16
    linalg.yield %t0 : f16
  } -> tensor<?xf16>
  %2 = linalg.dot
      ins(%arg0, %1 : tensor<?xf16>, tensor<?xf16>) outs(%arg2 : tensor<f32>) -> tensor<f32>
  return %2 : tensor<f32>
}

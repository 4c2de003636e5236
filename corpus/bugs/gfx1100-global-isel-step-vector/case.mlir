// mlirfuzz: compile-crash on IREE 3.14.0: LLVM ERROR: unable to legalize instruction: %33:_(<4 x i64>) = G_STEP_VECTOR i64 1 (in function: main_dispatch_0_elementwise_broadcast_384_i32)
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false --iree-rocm-llvm-global-isel=true
// mlirfuzz-input: 3xi32=8 6 5
// mlirfuzz-input: 17xi32=3 3 1 1 1 2 8 6 9 5 6 9 7 6 5 6 9
func.func @main(%arg0: tensor<3xi32>, %arg1: tensor<17xi32>) -> tensor<8x3x16xi32> {
  %0 = tensor.empty() : tensor<8x3x16xi32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%arg0 : tensor<3xi32>) outs(%0 : tensor<8x3x16xi32>) {
  ^bb0(%x0: i32, %x1: i32):
    %t0 = linalg.index 2 : index
    %t1 = tensor.extract %arg1[%t0] : tensor<17xi32>
    linalg.yield %t1 : i32
  } -> tensor<8x3x16xi32>
  return %1 : tensor<8x3x16xi32>
}

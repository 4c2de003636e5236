// mlirfuzz: compile-crash on IREE 3.14.0: LLVM ERROR: unable to legalize instruction: %33:_(<4 x i64>) = G_STEP_VECTOR i64 1 (in function: main_dispatch_0_elementwise_broadcast_384_i32)
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false --iree-rocm-llvm-global-isel=true
func.func @main(%arg0: tensor<3xi32>, %arg1: tensor<1x1x1x1x2xi32>) -> tensor<1x1x8x3x16xi32> {
  %0 = tensor.empty() : tensor<1x1x8x3x16xi32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d3)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]}
      ins(%arg0 : tensor<3xi32>) outs(%0 : tensor<1x1x8x3x16xi32>) {
  ^bb0(%x0: i32, %x1: i32):
    %t0 = linalg.index 0 : index
    %t1 = linalg.index 1 : index
    %t2 = linalg.index 2 : index
    %t3 = arith.index_cast %x0 : i32 to index
    %t4 = linalg.index 4 : index
    %t5 = tensor.extract %arg1[%t0, %t1, %t2, %t3, %t4] : tensor<1x1x1x1x2xi32>
    linalg.yield %t5 : i32
  } -> tensor<1x1x8x3x16xi32>
  return %1 : tensor<1x1x8x3x16xi32>
}

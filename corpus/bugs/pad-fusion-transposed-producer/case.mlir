// mlirfuzz: mismatch on IREE 3.14.0: result 0[0, 0, 2, 0]: expected 0, got -842150451; 2 of 6 elements wrong: only the last index of dim 2, never written (they hold the allocator's poison)
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false --iree-dispatch-creation-enable-fuse-padding-into-linalg-producer-ops
// mlirfuzz-input: 2x1x1x2xi32=0 0 0 0
func.func @main(%arg0: tensor<2x1x1x2xi32>) -> tensor<2x1x3x1xi32> {
  %0 = tensor.empty() : tensor<2x1x2x1xi32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d2, d3, d1, d0)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%arg0 : tensor<2x1x1x2xi32>) outs(%0 : tensor<2x1x2x1xi32>) {
  ^bb0(%x0: i32, %x1: i32):
    linalg.yield %x0 : i32
  } -> tensor<2x1x2x1xi32>
  %2 = arith.constant 0 : i32
  %3 = tensor.pad %1 low[0, 0, 1, 0] high[0, 0, 0, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %2 : i32
  } : tensor<2x1x2x1xi32> to tensor<2x1x3x1xi32>
  return %3 : tensor<2x1x3x1xi32>
}

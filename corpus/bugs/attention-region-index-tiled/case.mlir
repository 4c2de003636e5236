// mlirfuzz: mismatch on IREE 3.14.0: result 0[0, 0, 1, 0]: expected 0.33203125 ± 0.00415, got 0.453125; 1 of 2 elements wrong: only the last index of dim 2
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x2x1xf16=1.1171875 -0.8037109375
// mlirfuzz-input: 1x1x8x1xf16=-1.5390625 -2.12890625 1.087890625 -0.92529296875 -0.4365234375 0.494873046875 -1.0302734375 -0.533203125
// mlirfuzz-input: 1x1x8x1xf16=-1.423828125 1.44140625 0.0809326171875 0.85009765625 0.83544921875 0.9443359375 -0.346923828125 -0.416748046875
func.func @main(%arg0: tensor<1x1x2x1xf16>, %arg1: tensor<1x1x8x1xf16>, %arg2: tensor<1x1x8x1xf16>) -> tensor<1x1x2x1xf16> {
  %0 = arith.constant 0.25 : f32
  %1 = tensor.empty() : tensor<1x1x2x1xf16>
  %2 = iree_linalg_ext.attention <indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d2, d4)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d3, d4)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d3, d5)>, affine_map<(d0, d1, d2, d3, d4, d5) -> ()>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d2, d5)>]>
      ins(%arg0, %arg1, %arg2, %0 : tensor<1x1x2x1xf16>, tensor<1x1x8x1xf16>, tensor<1x1x8x1xf16>, f32) outs(%1 : tensor<1x1x2x1xf16>) {
  ^bb0(%x0: f32):
    %t0 = iree_linalg_ext.index 3 : index
    %t1 = iree_linalg_ext.index 2 : index
    %t2 = arith.constant 5 : index
    %t3 = arith.addi %t1, %t2 : index
    %t4 = arith.cmpi ule, %t0, %t3 : index
    %t5 = arith.constant 0xFF800000 : f32
    %t6 = arith.select %t4, %x0, %t5 : f32
    iree_linalg_ext.yield %t6 : f32
  } -> tensor<1x1x2x1xf16>
  return %2 : tensor<1x1x2x1xf16>
}

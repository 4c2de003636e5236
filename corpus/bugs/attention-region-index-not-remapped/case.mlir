// mlirfuzz: compile-error on IREE 3.14.0: DecomposeAttentionPass: 'linalg.index' op expected dim (1) to be lower than the number of loops (1) of the enclosing LinalgOp
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1xf32=1.1176220178604126
// mlirfuzz-input: 2x2x1xf32=-1.3871248960494995 -0.4265716075897217 -0.8035872578620911 0.6014277338981628
// mlirfuzz-input: 2x2x1xf32=-0.07499324530363083 0.059693194925785065 -0.03200608864426613 -0.18548467755317688
func.func @main(%arg0: tensor<1x1xf32>, %arg1: tensor<2x2x1xf32>, %arg2: tensor<2x2x1xf32>) -> tensor<1x1xf32> {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<1x1xf32>
  %2 = iree_linalg_ext.attention <indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d3)>, affine_map<(d0, d1, d2, d3, d4) -> (d1, d2, d3)>, affine_map<(d0, d1, d2, d3, d4) -> (d1, d2, d4)>, affine_map<(d0, d1, d2, d3, d4) -> ()>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d4)>]>
      ins(%arg0, %arg1, %arg2, %0 : tensor<1x1xf32>, tensor<2x2x1xf32>, tensor<2x2x1xf32>, f32) outs(%1 : tensor<1x1xf32>) {
  ^bb0(%x0: f32):
    %t0 = iree_linalg_ext.index 2 : index
    %t1 = iree_linalg_ext.index 0 : index
    %t2 = arith.constant 0 : index
    %t3 = arith.addi %t1, %t2 : index
    %t4 = arith.cmpi ule, %t0, %t3 : index
    %t5 = arith.constant 0xFF800000 : f32
    %t6 = arith.select %t4, %x0, %t5 : f32
    iree_linalg_ext.yield %t6 : f32
  } -> tensor<1x1xf32>
  return %2 : tensor<1x1xf32>
}

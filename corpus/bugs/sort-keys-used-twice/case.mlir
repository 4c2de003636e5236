// mlirfuzz: mismatch on IREE 3.13.0: result 0[0]: expected 0, got -842150451; 1 of 1 elements wrong: never written (they hold the allocator's poison)
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1xf32=0
#map = affine_map<(d0) -> (d0)>
module {
  func.func @main(%arg0: tensor<?xf32>) -> (tensor<?xi32>, tensor<?xi32>) {
    %c0 = arith.constant 0 : index
    %dim = tensor.dim %arg0, %c0 : tensor<?xf32>
    %0 = tensor.empty(%dim) : tensor<?xi32>
    %1 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%0 : tensor<?xi32>) {
    ^bb0(%out: i32):
      %3 = linalg.index 0 : index
      %4 = arith.index_cast %3 : index to i32
      linalg.yield %4 : i32
    } -> tensor<?xi32>
    %2:2 = iree_linalg_ext.sort dimension(0) outs(%1, %arg0 : tensor<?xi32>, tensor<?xf32>) {
    ^bb0(%arg1: i32, %arg2: i32, %arg3: f32, %arg4: f32):
      %3 = arith.cmpi sle, %arg1, %arg2 : i32
      iree_linalg_ext.yield %3 : i1
    } -> tensor<?xi32>, tensor<?xf32>
    return %2#0, %1 : tensor<?xi32>, tensor<?xi32>
  }
}

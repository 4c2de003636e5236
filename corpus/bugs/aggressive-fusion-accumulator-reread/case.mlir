// mlirfuzz: mismatch on IREE 3.14.0: result 1[0, 0, 8]: expected 1, got 2; 1 of 9 elements wrong: only the last index of dim 2
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false --iree-dispatch-creation-enable-aggressive-fusion
// mlirfuzz-input: 1x1x9xi32=0 0 0 0 0 0 0 0 1
// mlirfuzz-input: 1x1x1xi32=1
// mlirfuzz-input: 1x9x1xi32=0 0 0 0 0 0 0 0 0
func.func @main(%arg0: tensor<1x1x9xi32>, %arg1: tensor<1x1x1xi32>, %arg2: tensor<1x9x1xi32>) -> (tensor<1x9x1xi32>, tensor<1x1x9xi32>) {
  %0 = linalg.batch_matmul indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
      ins(%arg0, %arg1 : tensor<1x1x9xi32>, tensor<1x1x1xi32>) outs(%arg2 : tensor<1x9x1xi32>) -> tensor<1x9x1xi32>
  %1 = tensor.empty() : tensor<1x9x1xi32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%0, %arg2 : tensor<1x9x1xi32>, tensor<1x9x1xi32>) outs(%1 : tensor<1x9x1xi32>) {
  ^bb0(%x0: i32, %x1: i32, %x2: i32):
    %t0 = arith.addi %x0, %x1 : i32
    linalg.yield %t0 : i32
  } -> tensor<1x9x1xi32>
  %3 = tensor.empty() : tensor<1x1x9xi32>
  %4 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d1, d2, d0)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%2 : tensor<1x9x1xi32>) outs(%3 : tensor<1x1x9xi32>) {
  ^bb0(%x0: i32, %x1: i32):
    linalg.yield %x0 : i32
  } -> tensor<1x1x9xi32>
  return %0, %4 : tensor<1x9x1xi32>, tensor<1x1x9xi32>
}

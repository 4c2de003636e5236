// mlirfuzz: mismatch on IREE 3.10.0: result 0[0, 1]: expected -1000.0, got -48.0; 120 of 576 elements wrong
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-input-demote-f64-to-f32=false --iree-llvmcpu-target-cpu=x86-64-v3 --iree-opt-data-tiling=true
// mlirfuzz-input: 24x8xf32=4 1 2 4 1 2 3 -2 -4 -2 -2 3 4 -4 0 3 -3 3 -3 0 3 -2 -1 -2 2 -2 4 0 0 0 1 0 0 4 3 3 2 1 -1 4 0 -3 3 -3 3 1 -3 -4 0 -4 -3 0 4 0 3 4 3 1 -1 0 -2 0 -1 -2 4 -4 -4 -3 4 2 3 -3 2 -1 0 -4 1 3 1 -3 0 -2 4 3 -3 0 4 3 2 1 -4 2 0 -4 -2 0 2 0 1 3 2 -1 1 1 -4 -4 1 -1 1 -2 -2 -3 -1 3 -1 -1 1 4 -1 1 -1 1 0 1 0 2 4 -3 1 -1 -1 -2 -4 -1 3 -4 -1 4 4 -3 -4 2 -4 -2 0 3 -4 1 0 -3 3 3 0 4 1 4 4 1 -2 -3 1 -3 2 4 -2 0 -4 -3 -1 3 4 1 1 1 -4 -1 4 -1 -3 -2 2 -4 4 3 1 0 2 0 0 -2 0 2
// mlirfuzz-input: 8x24xf32=-4 -4 2 -1 3 -4 4 -3 -1 4 -4 1 2 -1 -4 0 -1 3 2 -1 -4 1 -2 2 3 -1 4 0 0 2 3 4 4 -3 -1 4 -2 -4 1 2 2 3 1 -3 3 -1 3 3 4 -4 3 1 0 3 4 0 -4 2 -2 -2 -3 -3 4 -1 -4 -3 -1 -1 -2 4 3 1 4 -1 -3 -2 -4 4 -3 0 -3 4 -3 0 4 0 4 4 2 2 1 1 3 -1 4 3 -1 -1 2 4 -4 -4 -2 -1 -3 0 0 4 2 -2 3 3 2 2 -2 2 -3 1 4 4 -2 -2 1 -1 2 -3 -3 -4 0 -3 -2 4 3 3 1 -3 2 1 4 0 -3 1 0 1 -1 -2 -3 4 2 0 -2 1 -1 1 -4 -3 2 -4 2 -1 -4 2 2 3 4 2 3 -3 4 4 2 3 2 3 4 0 3 4 -2 -4 -3 -4 -1 -4 -2 -2 2 -2 4 -3 4 1
func.func @main(%a: tensor<24x8xf32>, %b: tensor<8x24xf32>) -> tensor<24x24xf32> {
  %z_c = arith.constant 0.0 : f32
  %z_e = tensor.empty() : tensor<24x24xf32>
  %z = linalg.fill ins(%z_c : f32) outs(%z_e : tensor<24x24xf32>) -> tensor<24x24xf32>
  %m = linalg.matmul ins(%a, %b : tensor<24x8xf32>, tensor<8x24xf32>) outs(%z : tensor<24x24xf32>) -> tensor<24x24xf32>
  %off = arith.constant -1000.0 : f32
  %y = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%m : tensor<24x24xf32>) outs(%z_e : tensor<24x24xf32>) {
  ^bb0(%v0: f32, %v1: f32):
    %row = linalg.index 0 : index
    %col = linalg.index 1 : index
    %keep = arith.cmpi ule, %col, %row : index
    %s = arith.select %keep, %v0, %off : f32
    linalg.yield %s : f32
  } -> tensor<24x24xf32>
  return %y : tensor<24x24xf32>
}

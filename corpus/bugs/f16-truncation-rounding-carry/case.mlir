// mlirfuzz: mismatch on IREE 3.0.0: result 0[1, 0]: expected 8192.0, got 4096.0; 4 of 8 elements wrong
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-input-demote-f64-to-f32=false --iree-llvmcpu-target-cpu=generic
// mlirfuzz-input: 4x3xf32=2047 2047 1 4000 4000 191 3 4 5 1000 1000 47.75
// mlirfuzz-input: 3x2xf32=1 1 1 1 1 1
func.func @main(%a: tensor<4x3xf32>, %b: tensor<3x2xf32>) -> tensor<4x2xf16> {
  %z_c = arith.constant 0.0 : f32
  %z_e = tensor.empty() : tensor<4x2xf32>
  %z = linalg.fill ins(%z_c : f32) outs(%z_e : tensor<4x2xf32>) -> tensor<4x2xf32>
  %m = linalg.matmul ins(%a, %b : tensor<4x3xf32>, tensor<3x2xf32>) outs(%z : tensor<4x2xf32>) -> tensor<4x2xf32>
  %e = tensor.empty() : tensor<4x2xf16>
  %y = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%m : tensor<4x2xf32>) outs(%e : tensor<4x2xf16>) {
  ^bb0(%v0: f32, %v1: f16):
    %t = arith.truncf %v0 : f32 to f16
    linalg.yield %t : f16
  } -> tensor<4x2xf16>
  return %y : tensor<4x2xf16>
}

// mlirfuzz: mismatch on IREE 3.14.0: result 0: expected 1.0078125, got 1.0; 1 of 1 elements wrong
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: f64=1.0039062509313226
func.func @main(%arg0: tensor<f64>) -> tensor<bf16> {
  %0 = tensor.empty() : tensor<bf16>
  %1 = linalg.generic {
      indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>],
      iterator_types = []}
      ins(%arg0 : tensor<f64>) outs(%0 : tensor<bf16>) {
  ^bb0(%x0: f64, %x1: bf16):
    %t0 = arith.truncf %x0 : f64 to bf16
    linalg.yield %t0 : bf16
  } -> tensor<bf16>
  return %1 : tensor<bf16>
}

// mlirfuzz: compile-error on IREE 3.14.0: ConvertToLLVMPass: failed to legalize operation 'arith.extf' that was explicitly marked illegal: %33 = "arith.extf"(%32) : (f8E5M2FNUZ) -> f16
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: f8E5M2FNUZ=-1
func.func @main(%arg0: tensor<f8E5M2FNUZ>) -> tensor<f16> {
  %0 = tensor.empty() : tensor<f16>
  %1 = linalg.generic {
      indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>],
      iterator_types = []}
      ins(%arg0 : tensor<f8E5M2FNUZ>) outs(%0 : tensor<f16>) {
  ^bb0(%x0: f8E5M2FNUZ, %x1: f16):
    %t0 = arith.extf %x0 : f8E5M2FNUZ to f16
    linalg.yield %t0 : f16
  } -> tensor<f16>
  return %1 : tensor<f16>
}

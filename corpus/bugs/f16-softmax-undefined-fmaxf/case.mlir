// mlirfuzz: compile-error on IREE 3.14.0: SerializeTargetExecutablesPass: undefined symbol: fmaxf
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1xf16=1.1171875
func.func @main(%arg0: tensor<1x1xf16>) -> tensor<1x1xf16> {
  %0 = tensor.empty() : tensor<1x1xf16>
  %1 = linalg.softmax dimension(1) ins(%arg0 : tensor<1x1xf16>) outs(%0 : tensor<1x1xf16>) -> tensor<1x1xf16>
  return %1 : tensor<1x1xf16>
}

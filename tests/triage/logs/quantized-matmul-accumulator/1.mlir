// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
func.func @main(%arg0: tensor<1x32x16xi8>, %arg1: tensor<1x16x8xi8>) -> tensor<1x32x8xi8> {
  %0 = arith.constant -128 : i32
  %1 = arith.constant -113 : i32
  %2 = arith.constant 0 : i8
  %3 = tensor.empty() : tensor<1x32x8xi8>
  %4 = linalg.fill ins(%2 : i8) outs(%3 : tensor<1x32x8xi8>) -> tensor<1x32x8xi8>
  %5 = linalg.quantized_batch_matmul
      ins(%arg0, %arg1, %0, %1 : tensor<1x32x16xi8>, tensor<1x16x8xi8>, i32, i32) outs(%4 : tensor<1x32x8xi8>) -> tensor<1x32x8xi8>
  return %5 : tensor<1x32x8xi8>
}

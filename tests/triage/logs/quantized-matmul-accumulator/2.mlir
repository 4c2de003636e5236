// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
func.func @main(%arg0: tensor<16x1xi8>, %arg1: tensor<1x19xi16>, %arg2: tensor<i32>) -> tensor<16x19xi8> {
  %0 = arith.constant 8 : i32
  %1 = tensor.extract %arg2[] : tensor<i32>
  %2 = arith.constant 0 : i8
  %3 = tensor.empty() : tensor<16x19xi8>
  %4 = linalg.fill ins(%2 : i8) outs(%3 : tensor<16x19xi8>) -> tensor<16x19xi8>
  %5 = linalg.quantized_matmul
      ins(%arg0, %arg1, %0, %1 : tensor<16x1xi8>, tensor<1x19xi16>, i32, i32) outs(%4 : tensor<16x19xi8>) -> tensor<16x19xi8>
  return %5 : tensor<16x19xi8>
}

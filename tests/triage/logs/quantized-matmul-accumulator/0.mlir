// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
func.func @main(%arg0: tensor<1x1xi8>, %arg1: tensor<1x1xi8>, %arg2: tensor<1x1xi8>) -> tensor<1x1xi8> {
  %0 = arith.constant 1 : i32
  %1 = arith.constant 0 : i32
  %2 = linalg.quantized_matmul
      ins(%arg0, %arg1, %0, %1 : tensor<1x1xi8>, tensor<1x1xi8>, i32, i32) outs(%arg2 : tensor<1x1xi8>) -> tensor<1x1xi8>
  return %2 : tensor<1x1xi8>
}

// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x8x3xi8=-68 10 99 -116 6 28 -48 121 -117 92 10 -123 16 114 -100 -41 86 -116 -89 9 71 68 18 58
// mlirfuzz-input: 1x3x5xi8=127 -59 42 -43 47 -66 -123 -26 -2 53 17 4 -21 -23 -127
func.func @main(%arg0: tensor<1x8x3xi8>, %arg1: tensor<1x3x5xi8>) -> tensor<1x8x5xi32> {
  %0 = arith.constant -128 : i32
  %1 = arith.constant 103 : i32
  %2 = arith.constant 1 : i32
  %3 = tensor.empty() : tensor<1x8x5xi32>
  %4 = linalg.fill ins(%2 : i32) outs(%3 : tensor<1x8x5xi32>) -> tensor<1x8x5xi32>
  %5 = linalg.quantized_batch_matmul
      ins(%arg0, %arg1, %0, %1 : tensor<1x8x3xi8>, tensor<1x3x5xi8>, i32, i32) outs(%4 : tensor<1x8x5xi32>) -> tensor<1x8x5xi32>
  return %5 : tensor<1x8x5xi32>
}

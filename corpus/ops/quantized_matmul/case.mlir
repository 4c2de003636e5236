// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 5x5xi8=50 -47 113 -110 -20 -52 -103 -53 -71 -95 25 49 -85 36 54 77 111 92 43 69 -97 -47 -28 13 -41
// mlirfuzz-input: 5x5xi8=110 56 100 46 47 0 -112 -123 116 17 74 -32 -64 -91 38 99 31 -86 113 15 27 -76 -62 74 100
// mlirfuzz-input: i32=-1486352242
func.func @main(%arg0: tensor<5x5xi8>, %arg1: tensor<5x5xi8>, %arg2: tensor<i32>) -> tensor<5x5xi32> {
  %0 = arith.constant 127 : i32
  %1 = tensor.extract %arg2[] : tensor<i32>
  %2 = arith.constant -1 : i32
  %3 = tensor.empty() : tensor<5x5xi32>
  %4 = linalg.fill ins(%2 : i32) outs(%3 : tensor<5x5xi32>) -> tensor<5x5xi32>
  %5 = linalg.quantized_matmul
      ins(%arg0, %arg1, %0, %1 : tensor<5x5xi8>, tensor<5x5xi8>, i32, i32) outs(%4 : tensor<5x5xi32>) -> tensor<5x5xi32>
  return %5 : tensor<5x5xi32>
}

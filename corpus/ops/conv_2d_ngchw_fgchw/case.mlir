// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x5x2x1xi8=125 -74 -85 -102 79 -22 106 108 -32 79
// mlirfuzz-input: 5x1x5x1x1xi8=-48 120 80 -92 91 96 -58 15 -94 -104 113 83 98 55 109 -96 -85 -60 -103 -99 106 -102 1 87 -98
func.func @main(%arg0: tensor<1x1x5x2x1xi8>, %arg1: tensor<5x1x5x1x1xi8>) -> tensor<1x1x5x2x1xi32> {
  %0 = arith.constant 0 : i32
  %1 = tensor.empty() : tensor<1x1x5x2x1xi32>
  %2 = linalg.fill ins(%0 : i32) outs(%1 : tensor<1x1x5x2x1xi32>) -> tensor<1x1x5x2x1xi32>
  %3 = linalg.conv_2d_ngchw_fgchw {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1 : tensor<1x1x5x2x1xi8>, tensor<5x1x5x1x1xi8>) outs(%2 : tensor<1x1x5x2x1xi32>) -> tensor<1x1x5x2x1xi32>
  return %3 : tensor<1x1x5x2x1xi32>
}

// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x8xi8=-76 60 46 -89 -124 112 87 69
// mlirfuzz-input: 1x4x8xi8=83 33 -79 -32 -115 46 -69 -30 90 78 -26 43 -80 21 73 94 -89 -13 49 -73 27 -128 127 -91 -80 7 50 -77 117 -12 51 46
func.func @main(%arg0: tensor<1x1x8xi8>, %arg1: tensor<1x4x8xi8>) -> tensor<1x4x8xi8> {
  %0 = arith.constant 0 : i8
  %1 = tensor.pad %arg0 low[0, 1, 0] high[0, 3, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index):
    tensor.yield %0 : i8
  } : tensor<1x1x8xi8> to tensor<1x5x8xi8>
  %2 = tensor.empty() : tensor<2xi8>
  %3 = linalg.pooling_nwc_max_unsigned {strides = dense<[1]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%1, %2 : tensor<1x5x8xi8>, tensor<2xi8>) outs(%arg1 : tensor<1x4x8xi8>) -> tensor<1x4x8xi8>
  return %3 : tensor<1x4x8xi8>
}

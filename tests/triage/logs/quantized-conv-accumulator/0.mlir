// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
func.func @main(%arg0: tensor<1x65x6x3xi8>, %arg1: tensor<2x1x3x3xi8>, %arg2: tensor<i32>, %arg3: tensor<1x65x7x3xi16>) -> tensor<1x65x7x3xi16> {
  %0 = arith.constant 0 : i8
  %1 = tensor.pad %arg0 low[0, 1, 1, 0] high[0, 0, 0, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %0 : i8
  } : tensor<1x65x6x3xi8> to tensor<1x66x7x3xi8>
  %2 = tensor.extract %arg2[] : tensor<i32>
  %3 = arith.constant 0 : i32
  %4 = linalg.conv_2d_nhwc_hwcf_q {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%1, %arg1, %2, %3 : tensor<1x66x7x3xi8>, tensor<2x1x3x3xi8>, i32, i32) outs(%arg3 : tensor<1x65x7x3xi16>) -> tensor<1x65x7x3xi16>
  return %4 : tensor<1x65x7x3xi16>
}

// mlirfuzz: compile-error on IREE 3.14.0: LinalgQuantizedConvToConvPass: 'arith.extsi' op operand type 'i32' and result type 'i16' are cast incompatible
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x1x1xi32=-2033749601
// mlirfuzz-input: 1x1x1xi32=1281962364
// mlirfuzz-input: 1x1x1x1xi16=11212
func.func @main(%arg0: tensor<1x1x1x1xi32>, %arg1: tensor<1x1x1xi32>, %arg2: tensor<1x1x1x1xi16>) -> tensor<1x1x1x1xi16> {
  %0 = arith.constant 1 : i32
  %1 = arith.constant 0 : i32
  %2 = linalg.depthwise_conv_2d_nhwc_hwc_q {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1, %0, %1 : tensor<1x1x1x1xi32>, tensor<1x1x1xi32>, i32, i32) outs(%arg2 : tensor<1x1x1x1xi16>) -> tensor<1x1x1x1xi16>
  return %2 : tensor<1x1x1x1xi16>
}

// mlirfuzz: compile-error on IREE 3.14.0: ConvertConvToChannelsLastPass: 'tensor.collapse_shape' op expected dimension 1 of collapsed type to be dynamic since one or more of the corresponding dimensions in the expanded type is dynamic
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false '--iree-preprocessing-pass-pipeline=builtin.module(iree-preprocessing-convert-conv-to-channels-last)'
// mlirfuzz-input: 1x1x1x1x1xi32=-2033749601
// mlirfuzz-input: 1x1x1x1x1xi32=1281962364
// mlirfuzz-input: 1x1x1x1x1xi32=767405004
func.func @main(%arg0: tensor<1x?x1x1x1xi32>, %arg1: tensor<1x?x1x1x1xi32>, %arg2: tensor<1x1x1x1x1xi32>) -> tensor<1x1x1x1x1xi32> {
  %0 = linalg.conv_3d_ncdhw_fcdhw {strides = dense<[1, 1, 1]> : tensor<3xi64>, dilations = dense<[1, 1, 1]> : tensor<3xi64>}
      ins(%arg0, %arg1 : tensor<1x?x1x1x1xi32>, tensor<1x?x1x1x1xi32>) outs(%arg2 : tensor<1x1x1x1x1xi32>) -> tensor<1x1x1x1x1xi32>
  return %0 : tensor<1x1x1x1x1xi32>
}

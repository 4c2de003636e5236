// mlirfuzz: compile-error on IREE 3.14.0: ConvertToLLVMPass: failed to legalize operation 'arith.constant' that was explicitly marked illegal: %4 = "arith.constant"() <{value = dense<false> : vector<2x[2]x1xi1>}> : () -> vector<2x[2]x1xi1>
// mlirfuzz-target: aarch64-sve128
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-triple=aarch64-unknown-linux-gnu --iree-llvmcpu-target-cpu=neoverse-v2 --iree-input-demote-f64-to-f32=false --iree-llvmcpu-enable-scalable-vectorization=true --iree-experimental-vscale-value=1
// mlirfuzz-input: 1x1x1x2x2xi32=-2033749601 1281962364 767405004 1289984716
// mlirfuzz-input: 2x1x1x2x1xi32=612502652 1448442740 1854937222 1673347898
// mlirfuzz-input: 1x1x2x1x2xi32=1371041013 835545885 -1900045199 -1319909194
func.func @main(%arg0: tensor<1x1x1x2x2xi32>, %arg1: tensor<2x1x1x2x1xi32>, %arg2: tensor<1x1x2x1x2xi32>) -> tensor<1x1x2x1x2xi32> {
  %0 = linalg.conv_2d_ngchw_fgchw {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1 : tensor<1x1x1x2x2xi32>, tensor<2x1x1x2x1xi32>) outs(%arg2 : tensor<1x1x2x1x2xi32>) -> tensor<1x1x2x1x2xi32>
  return %0 : tensor<1x1x2x1x2xi32>
}

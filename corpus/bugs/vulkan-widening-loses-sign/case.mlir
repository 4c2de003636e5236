// mlirfuzz: mismatch on IREE 3.14.0: result 0[0, 0]: expected -1, got 65535; 1 of 1 elements wrong
// mlirfuzz-target: vulkan
// mlirfuzz-flags: --iree-hal-target-backends=vulkan-spirv --iree-vulkan-target=llvmpipe --iree-input-demote-f64-to-f32=false '--iree-preprocessing-pass-pipeline=builtin.module(util.func(iree-preprocessing-pad-linalg-ops{pad-size=16}))'
// mlirfuzz-input: 1x1xi16=1
// mlirfuzz-input: 1x1xi16=-1
// mlirfuzz-input: 1x1xi32=0
func.func @main(%arg0: tensor<1x1xi16>, %arg1: tensor<1x1xi16>, %arg2: tensor<1x1xi32>) -> tensor<1x1xi32> {
  %0 = linalg.matmul
      ins(%arg0, %arg1 : tensor<1x1xi16>, tensor<1x1xi16>) outs(%arg2 : tensor<1x1xi32>) -> tensor<1x1xi32>
  return %0 : tensor<1x1xi32>
}

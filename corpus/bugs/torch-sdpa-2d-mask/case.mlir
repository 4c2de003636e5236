// mlirfuzz: compile-error on IREE 3.14.0: ConvertTorchToTMTensor: 'tensor.collapse_shape' op expected the expanded type, 'tensor<2x2xf32>' to have a higher (or same) rank than the collapsed type, 'tensor<1x2x2xf32>'.
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-program: torch 8cbebda401ce eNrtj70OgzAMhN/Fs1VBoAtrp24duiEGlwSKFEiUnwEh3r0OSqeu7dYsZzl398kb3JwZHc3QbLAYqTw07QbXxcaQVmG1Kuk9q39SGtoSBdYdgnwb8gBDJWBH8D1pctAMpL3aeWGscrTIVM8xCsFNjxgOXMf/f2RGChRfBV7MbI2fgvrVnQWmdPVBT6aDIS0dyh1cWZzOCD1FTzr3IYzORPaWOz/OOeWjDqmk5hteR1rfvw==
// mlirfuzz-input: 1x2x4xf32=0.25 0.5 0.75 1 1.25 1.5 1.75 2
// mlirfuzz-input: 1x2x4xf32=0.25 0.5 0.75 1 1.25 1.5 1.75 2
// mlirfuzz-input: 1x2x4xf32=0.25 0.5 0.75 1 1.25 1.5 1.75 2
// mlirfuzz-input: 2x2xf32=0 0 0 0
func.func @main(%arg0: !torch.vtensor<[1,2,4],f32>, %arg1: !torch.vtensor<[1,2,4],f32>, %arg2: !torch.vtensor<[1,2,4],f32>, %arg3: !torch.vtensor<[2,2],f32>) -> (!torch.vtensor<[1,2,4],f32>) {
  %0 = torch.constant.float 0.0
  %1 = torch.constant.bool false
  %2 = torch.constant.none
  %3 = torch.aten.scaled_dot_product_attention %arg0, %arg1, %arg2, %arg3, %0, %1, %2, %1 : !torch.vtensor<[1,2,4],f32>, !torch.vtensor<[1,2,4],f32>, !torch.vtensor<[1,2,4],f32>, !torch.vtensor<[2,2],f32>, !torch.float, !torch.bool, !torch.none, !torch.bool -> !torch.vtensor<[1,2,4],f32>
  return %3 : !torch.vtensor<[1,2,4],f32>
}

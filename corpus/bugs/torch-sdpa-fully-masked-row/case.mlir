// mlirfuzz: mismatch on IREE 3.14.0: result 0[0, 1, 0]: expected 0.0, got nan; 4 of 8 elements wrong: only the last index of dim 1, all NaN
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-program: torch 0674183674d9 eNrtjzsPwjAMhP+LZwv1xdKViY2BrepgmrRUSpsojwFV/e/YVZGQWGEjy1nO3X3yAhdvB08T1AvMVukAdbPAeXYpyio+nBa97hruJEOTY4FVi6Behn2AvixgRQgdGfJQ92SCXnlhnfY0K6nnGMXox1uKG67l/z/yDVl8FXmyk7NhjPpXl2Yo6fKDLqaNoRxtyh1cmR2OCB2lQGbvQxi8TezNV36c8zokE6Wk4huetpjgHA==
// mlirfuzz-input: 1x2x4xf32=0.25 0.5 0.75 1 1.25 1.5 1.75 2
// mlirfuzz-input: 1x2x4xf32=0.25 0.5 0.75 1 1.25 1.5 1.75 2
// mlirfuzz-input: 1x2x4xf32=0.25 0.5 0.75 1 1.25 1.5 1.75 2
// mlirfuzz-input: 1x2x2xf32=0 0 -inf -inf
func.func @main(%arg0: !torch.vtensor<[1,2,4],f32>, %arg1: !torch.vtensor<[1,2,4],f32>, %arg2: !torch.vtensor<[1,2,4],f32>, %arg3: !torch.vtensor<[1,2,2],f32>) -> (!torch.vtensor<[1,2,4],f32>) {
  %0 = torch.constant.float 0.0
  %1 = torch.constant.bool false
  %2 = torch.constant.none
  %3 = torch.aten.scaled_dot_product_attention %arg0, %arg1, %arg2, %arg3, %0, %1, %2, %1 : !torch.vtensor<[1,2,4],f32>, !torch.vtensor<[1,2,4],f32>, !torch.vtensor<[1,2,4],f32>, !torch.vtensor<[1,2,2],f32>, !torch.float, !torch.bool, !torch.none, !torch.bool -> !torch.vtensor<[1,2,4],f32>
  return %3 : !torch.vtensor<[1,2,4],f32>
}

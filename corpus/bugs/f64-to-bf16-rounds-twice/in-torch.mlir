// mlirfuzz: mismatch on IREE 3.14.0: result 0: expected 1.0078125, got 1.0; 1 of 1 elements wrong
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-program: torch 58780c68c1d9 eNqVTrEOglAM/JfODJIYBlYnNwc3wlCgKAm899IWEvPCv/uqmBgdjF3uctfeNcKJ/YVxgjKC8x0JlFWEowuzmqS3QIbnDeWKRqo6g+7lbQT6Yg9rBtLiiAxlj6PQmgQfiNF18jxDVR6aWR9NdfIjHPwUvAxK/zY2fV78qtx9dZptKa13C7G+BX4m26R1JplHtds8PXwHrVtokg==
// mlirfuzz-input: f64=1.0039062509313226
func.func @main(%arg0: !torch.vtensor<[],f64>) -> (!torch.vtensor<[],bf16>) {
  %0 = torch.constant.int 15
  %1 = torch.constant.bool false
  %2 = torch.constant.none
  %3 = torch.aten.to.dtype %arg0, %0, %1, %1, %2 : !torch.vtensor<[],f64>, !torch.int, !torch.bool, !torch.bool, !torch.none -> !torch.vtensor<[],bf16>
  return %3 : !torch.vtensor<[],bf16>
}

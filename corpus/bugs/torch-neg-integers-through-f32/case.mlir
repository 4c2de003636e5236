// mlirfuzz: mismatch on IREE 3.14.0: result 0[0]: expected -16777217, got -16777216; 1 of 1 elements wrong
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-program: torch 009efa5ef1d8 eNq1jb0OwjAMhN/Fcwd+tq5MbAxsFYMhpkS0SWQ7QxXl3YmrMjHjxac7+74CF44j4wx9gRAdCfRDgXNIWc3SJZHt67blhSaG/a0D9w03Af54gNqBPHBChv6Jk1BtRkzEGJxVtzdUZX/PuqJuLS9winOK4pX+gdz9MC22khyQFxNvH1wrCzRCbdMOmCRPKiu21g88HGOu
// mlirfuzz-input: 1xi32=16777217
func.func @main(%arg0: !torch.vtensor<[1],si32>) -> (!torch.vtensor<[1],si32>) {
  %0 = torch.aten.neg %arg0 : !torch.vtensor<[1],si32> -> !torch.vtensor<[1],si32>
  return %0 : !torch.vtensor<[1],si32>
}

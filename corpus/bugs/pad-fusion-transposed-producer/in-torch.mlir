// mlirfuzz: mismatch on IREE 3.14.0: result 0[0, 0, 2, 0]: expected 0, got -842150451; 2 of 6 elements wrong: only the last index of dim 2, never written (they hold the allocator's poison)
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false --iree-dispatch-creation-enable-fuse-padding-into-linalg-producer-ops
// mlirfuzz-program: torch 9dda66ed3fb2 eNq1U7FugzAQ/ZebPRDoxFZVGbpFajfEcAETkMAg+1CEUP69zy6tVJWIpk2xwOb5nd/BvZvpYPuT5Y7SmUxfakdpNtOzGUbxkEyD9vPrMrua/SKL1Q4jzhWVH5RlQU0S00WRK7hlS2nFrdMXAP2gLZvSCyCMRWxzHCUI5tifad8NMm2J4r6r6IvYsZDR6vL/lKMQ+VVckeHOxwtYbuidJkUdD34TBXisqsYEHdG2CyCVMeEgRBa9ccIGBYrCN6ySk1vIu1vI0Ro5V9kt9Lsk8vf/4QGUHg5oAIMYyqe+PUGbGt2W792xb3WnTeiPpco47Jo1IBKSevrUvW6zH/gLdt00Nk5hYX/IcQoQRcvl00EuB950e/Jrt8cqWcmo7c+hE9ALKsJ73ZzqBcDIvYFQCTe24gMeALwBV9eA/Q==
// mlirfuzz-input: 2x1x1x2xi32=0 0 0 0
func.func @main(%arg0: !torch.vtensor<[2,1,1,2],si32>) -> (!torch.vtensor<[2,1,3,1],si32>) {
  %0 = torch.constant.int 3
  %1 = torch.constant.int 2
  %2 = torch.constant.int 0
  %3 = torch.constant.int 1
  %4 = torch.prim.ListConstruct %0, %1, %2, %3 : (!torch.int, !torch.int, !torch.int, !torch.int) -> !torch.list<int>
  %5 = torch.aten.permute %arg0, %4 : !torch.vtensor<[2,1,1,2],si32>, !torch.list<int> -> !torch.vtensor<[2,1,2,1],si32>
  %6 = torch.prim.ListConstruct %2, %2, %3, %2, %2, %2, %2, %2 : (!torch.int, !torch.int, !torch.int, !torch.int, !torch.int, !torch.int, !torch.int, !torch.int) -> !torch.list<int>
  %7 = torch.aten.constant_pad_nd %5, %6, %2 : !torch.vtensor<[2,1,2,1],si32>, !torch.list<int>, !torch.int -> !torch.vtensor<[2,1,3,1],si32>
  return %7 : !torch.vtensor<[2,1,3,1],si32>
}

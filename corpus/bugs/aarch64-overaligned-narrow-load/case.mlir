// mlirfuzz: mismatch (emulated) on IREE 3.14.0: result 0[0, 0, 0, 1, 0]: expected -4, got 8; 2 of 4 elements wrong: only the last index of dim 3
// mlirfuzz-target: aarch64-sve512
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-triple=aarch64-unknown-linux-gnu --iree-llvmcpu-target-cpu=neoverse-v1 --iree-input-demote-f64-to-f32=false --iree-llvmcpu-enable-scalable-vectorization=true --iree-experimental-vscale-value=4
// mlirfuzz-input: 1x1x1x2x2xi16=0 0 0 0
func.func @main(%arg0: tensor<1x1x1x2x2xi16>) -> tensor<1x1x1x2x2xi16> {
  %0 = arith.constant dense<[8, -4]> : tensor<2xi16>
  %1 = tensor.empty() : tensor<1x1x1x2x2xi16>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d3)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]}
      ins(%arg0, %0 : tensor<1x1x1x2x2xi16>, tensor<2xi16>) outs(%1 : tensor<1x1x1x2x2xi16>) {
  ^bb0(%x0: i16, %x1: i16, %x2: i16):
    %t0 = arith.addi %x0, %x1 : i16
    linalg.yield %t0 : i16
  } -> tensor<1x1x1x2x2xi16>
  return %2 : tensor<1x1x1x2x2xi16>
}

// mlirfuzz: compile-error on IREE 3.14.0: TileAndDistributeToWorkgroupsUsingForallOpPass: 'linalg.unpack' op failed to verify that result type matches type of dest
// mlirfuzz-target: aarch64-sve128
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-triple=aarch64-unknown-linux-gnu --iree-llvmcpu-target-cpu=neoverse-v2 --iree-input-demote-f64-to-f32=false --iree-llvmcpu-enable-scalable-vectorization=true --iree-experimental-vscale-value=1
// mlirfuzz-input: 2x2xi32=-2033749601 1281962364 767405004 1289984716
// mlirfuzz-input: 1x1x2xi32=612502652 1448442740
func.func @main(%arg0: tensor<2x2xi32>, %arg1: tensor<1x?x2xi32>) -> tensor<2x?xi32> {
  %c1 = arith.constant 1 : index
  %s0 = tensor.dim %arg1, %c1 : tensor<1x?x2xi32>
  %0 = tensor.empty(%s0) : tensor<2x?xi32>
  %1 = linalg.unpack %arg1 outer_dims_perm = [0, 1] inner_dims_pos = [0] inner_tiles = [2]
      into %0 : tensor<1x?x2xi32> -> tensor<2x?xi32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%arg0 : tensor<2x2xi32>) outs(%1 : tensor<2x?xi32>) {
  ^bb0(%x0: i32, %x1: i32):
    %t0 = arith.addi %x1, %x0 : i32
    linalg.yield %t0 : i32
  } -> tensor<2x?xi32>
  return %2 : tensor<2x?xi32>
}

// mlirfuzz: compile-error on IREE 3.2.0: VerifyWorkgroupDistributionPass: 'iree_linalg_ext.pack' op write affecting operations on global resources are restricted to workgroup distributed contexts.
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-input-demote-f64-to-f32=false --iree-llvmcpu-target-cpu=x86-64-v3
// mlirfuzz-input: 2x1x40xf32=4 1 2 4 1 2 3 -2 -4 -2 -2 3 4 -4 0 3 -3 3 -3 0 3 -2 -1 -2 2 -2 4 0 0 0 1 0 0 4 3 3 2 1 -1 4 0 -3 3 -3 3 1 -3 -4 0 -4 -3 0 4 0 3 4 3 1 -1 0 -2 0 -1 -2 4 -4 -4 -3 4 2 3 -3 2 -1 0 -4 1 3 1 -3
// mlirfuzz-input: 32x1x10xf32=0 -2 4 3 -3 0 4 3 2 1 -4 2 0 -4 -2 0 2 0 1 3 2 -1 1 1 -4 -4 1 -1 1 -2 -2 -3 -1 3 -1 -1 1 4 -1 1 -1 1 0 1 0 2 4 -3 1 -1 -1 -2 -4 -1 3 -4 -1 4 4 -3 -4 2 -4 -2 0 3 -4 1 0 -3 3 3 0 4 1 4 4 1 -2 -3 1 -3 2 4 -2 0 -4 -3 -1 3 4 1 1 1 -4 -1 4 -1 -3 -2 2 -4 4 3 1 0 2 0 0 -2 0 2 -4 -4 2 -1 3 -4 4 -3 -1 4 -4 1 2 -1 -4 0 -1 3 2 -1 -4 1 -2 2 3 -1 4 0 0 2 3 4 4 -3 -1 4 -2 -4 1 2 2 3 1 -3 3 -1 3 3 4 -4 3 1 0 3 4 0 -4 2 -2 -2 -3 -3 4 -1 -4 -3 -1 -1 -2 4 3 1 4 -1 -3 -2 -4 4 -3 0 -3 4 -3 0 4 0 4 4 2 2 1 1 3 -1 4 3 -1 -1 2 4 -4 -4 -2 -1 -3 0 0 4 2 -2 3 3 2 2 -2 2 -3 1 4 4 -2 -2 1 -1 2 -3 -3 -4 0 -3 -2 4 3 3 1 -3 2 1 4 0 -3 1 0 1 -1 -2 -3 4 2 0 -2 1 -1 1 -4 -3 2 -4 2 -1 -4 2 2 3 4 2 3 -3 4 4 2 3 2 3 4 0 3 4 -2 -4 -3 -4 -1 -4 -2 -2 2 -2 4 -3 4 1 -2 -4 -2 1 -4 -3 -3 2 -4 -4 0 -2 1 4 3 0
// mlirfuzz-input: 32x24xf32=1 3 -1 1 -3 1 -2 -3 2 1 -1 -4 -2 3 0 4 4 3 -4 -4 1 -1 3 -2 -3 -3 -2 1 -3 3 -2 -2 1 3 -1 3 -2 -3 3 2 2 3 0 -3 1 1 -1 1 -2 1 3 -4 0 1 -4 1 4 3 2 3 -1 -2 -4 2 -2 3 0 4 -3 -3 -1 -4 0 1 1 -3 -3 1 1 4 4 -1 -3 -2 3 0 4 1 1 -4 1 -1 3 -3 -3 1 2 3 0 -1 -2 -1 1 0 -2 -3 2 -2 -3 -2 3 0 1 -4 -1 2 2 1 3 -2 -3 -4 -3 2 4 -3 0 -3 3 -3 1 -4 2 4 2 -2 3 -2 2 3 0 1 3 -3 -4 -1 -3 3 3 -1 -2 2 0 -4 1 2 -4 2 0 3 3 2 -1 -1 2 -4 -2 0 4 2 3 -3 -2 -2 2 0 -3 2 1 4 1 -3 3 -3 -4 3 0 1 -3 2 -1 4 1 4 3 3 -4 2 1 -1 -2 1 -3 -3 3 2 1 2 -2 2 -3 0 -3 -1 -1 -1 0 -4 -1 3 -1 0 -4 -1 4 0 -4 2 2 -1 -4 3 -2 4 -1 -1 3 -3 -4 2 4 4 -3 -3 -1 2 4 3 -1 4 -2 -3 -1 -4 2 4 -4 -3 -3 -3 0 1 4 0 4 2 3 -3 0 4 2 -3 3 2 -3 -4 -2 0 -3 -4 -4 -2 -1 -2 0 2 -2 0 2 -4 4 4 -2 3 -2 4 1 -2 -4 -1 2 -2 0 -3 -1 -4 4 0 3 -3 -3 -3 1 3 1 0 4 -3 -3 2 3 -2 -2 0 3 -2 3 0 2 1 0 0 4 -1 4 3 -3 3 -1 -3 -2 -3 -1 -3 0 4 4 4 -2 -2 2 4 3 -3 2 0 -1 0 0 4 3 -4 2 -2 -1 1 4 -4 0 -2 4 0 3 3 -4 2 3 3 4 2 3 2 -2 3 2 2 4 2 -1 -2 -2 -3 -4 2 3 -3 -1 4 3 1 4 -2 3 4 1 -3 -2 0 -2 -4 -3 4 -1 1 -1 3 -4 -2 1 3 0 2 3 1 3 4 -3 -1 -2 -1 -4 2 -2 3 2 -1 0 2 -1 -3 -4 0 0 2 -3 -4 2 2 3 -4 1 4 2 0 0 -1 -4 2 0 0 4 2 4 -4 4 1 -1 1 -4 4 1 -4 4 0 -3 1 -4 0 2 -4 3 1 -2 -3 -4 -3 -2 3 0 -3 2 0 3 2 4 2 -4 0 -1 3 -3 0 3 1 -4 3 -1 2 1 1 -1 -1 -4 1 -2 -1 -3 2 4 -1 -1 0 -4 2 3 0 -4 -1 -3 3 3 -1 -1 3 -4 3 4 0 2 2 4 -4 2 -1 3 3 -2 1 0 1 3 1 2 2 -2 1 -1 -1 -3 -3 -1 -2 1 -2 -2 -1 1 4 0 -1 -2 0 4 -1 -2 1 2 4 -2 4 3 -1 -1 -2 -2 3 -2 0 4 2 -3 -4 -2 3 -2 -2 0 0 -4 -3 4 -1 -2 3 0 3 -3 0 3 2 2 0 3 -1 1 0 -2 -3 0 -2 0 2 3 2 0 -4 -3 2 1 3 0 0 -2 -4 -3 2 1 -2 -1 1 -1 -1 -2 1 4 -2 -2 0 -3 0 3 1 -3 -3 -4 4 -1 -2 3 -2 -2 -2 -1 -4 1 -1 4 2 -1 2 3 -3 -3 -3 -4 -2 3 2 -1 0 2 4 -2 1 1 1 3 2 -1 2 -4 -1 -3 -2 4 -1 -4 0 -4 -3 -1 -1 -2 1 0 -3 3 -3 -1 -3 4 -2 3 4 -3 -4 -4 -3 -1 -3 4 0 3 -4 -3 0 -3 -3 -4 -2 2 3 0 -3 0 1 -3 -1 3 -1 0 3 2 -3 1 4 -3 4 1 2 -2 -4 -4 1 4 1 -1 2 4 -3 -4 4 -4 3 -3 -3 -2 -2
func.func @main(%x: tensor<?x1x?xf32>, %f: tensor<32x1x10xf32>, %w: tensor<32x24xf32>) -> tensor<?x?x24xf32> {
  %i0 = arith.constant 0 : index
  %i2 = arith.constant 2 : index
  %n = tensor.dim %x, %i0 : tensor<?x1x?xf32>
  %l = tensor.dim %x, %i2 : tensor<?x1x?xf32>
  %o = affine.apply affine_map<()[s] -> ((s - 10) floordiv 5 + 1)>()[%l]
  %z_c = arith.constant 0.0 : f32
  %z_e = tensor.empty(%n, %o) : tensor<?x32x?xf32>
  %z = linalg.fill ins(%z_c : f32) outs(%z_e : tensor<?x32x?xf32>) -> tensor<?x32x?xf32>
  %c = linalg.conv_1d_ncw_fcw {strides = dense<[5]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>} ins(%x, %f : tensor<?x1x?xf32>, tensor<32x1x10xf32>) outs(%z : tensor<?x32x?xf32>) -> tensor<?x32x?xf32>
  %e = tensor.empty(%n, %o) : tensor<?x?x32xf32>
  %t = linalg.transpose ins(%c : tensor<?x32x?xf32>) outs(%e : tensor<?x?x32xf32>) permutation = [0, 2, 1]
  %e2 = tensor.empty(%n) : tensor<?x32x24xf32>
  %wb = linalg.generic {
      indexing_maps = [affine_map<(b, k, n) -> (k, n)>, affine_map<(b, k, n) -> (b, k, n)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%w : tensor<32x24xf32>) outs(%e2 : tensor<?x32x24xf32>) {
  ^bb0(%v0: f32, %v1: f32):
    linalg.yield %v0 : f32
  } -> tensor<?x32x24xf32>
  %z2_c = arith.constant 0.0 : f32
  %z2_e = tensor.empty(%n, %o) : tensor<?x?x24xf32>
  %z2 = linalg.fill ins(%z2_c : f32) outs(%z2_e : tensor<?x?x24xf32>) -> tensor<?x?x24xf32>
  %y = linalg.batch_matmul ins(%t, %wb : tensor<?x?x32xf32>, tensor<?x32x24xf32>) outs(%z2 : tensor<?x?x24xf32>) -> tensor<?x?x24xf32>
  return %y : tensor<?x?x24xf32>
}

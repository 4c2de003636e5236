// mlirfuzz: compile-error on IREE 3.14.0: DecomposePackUnPackOpsPass: expected type to be 'tensor<1x1x1x1x2xi32>' or a rank-reduced version. (size mismatch)
// mlirfuzz-target: aarch64
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-triple=aarch64-unknown-linux-gnu --iree-llvmcpu-target-cpu=generic --iree-input-demote-f64-to-f32=false --iree-llvmcpu-target-cpu-features=+dotprod,+i8mm
// mlirfuzz-input: 1x1x1xi32=-2033749601
// mlirfuzz-input: 1x1x1xi32=1281962364
// mlirfuzz-input: 1x1x1xi32=767405004
func.func @main(%arg0: tensor<1x?x1xi32>, %arg1: tensor<1x1x1xi32>, %arg2: tensor<1x?x1xi32>) -> tensor<1x1x?x1x2xi32> {
  %0 = linalg.batch_matmul
      ins(%arg0, %arg1 : tensor<1x?x1xi32>, tensor<1x1x1xi32>) outs(%arg2 : tensor<1x?x1xi32>) -> tensor<1x?x1xi32>
  %1 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %s0 = tensor.dim %arg0, %c1 : tensor<1x?x1xi32>
  %2 = tensor.empty(%s0) : tensor<1x1x?x1x2xi32>
  %3 = linalg.pack %0 padding_value(%1 : i32) outer_dims_perm = [2, 0, 1] inner_dims_pos = [2, 0] inner_tiles = [1, 2]
      into %2 : tensor<1x?x1xi32> -> tensor<1x1x?x1x2xi32>
  return %3 : tensor<1x1x?x1x2xi32>
}

// mlirfuzz: mismatch on IREE 3.14.0: result 0[0, 0, 0, 0]: expected -1, got 0; 1 of 1 elements wrong: all zero
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x1x1xi32=1
// mlirfuzz-input: 1x1x1x1xi32=0
// mlirfuzz-input: 1x1x1x1xi32=1
func.func @main(%arg0: tensor<1x1x1x1xi32>, %arg1: tensor<1x1x1x1xi32>, %arg2: tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32> {
  %0 = tensor.empty() : tensor<1x1xi32>
  %1 = tensor.empty() : tensor<1x1x1x1xi32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%arg1, %arg2 : tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) outs(%1 : tensor<1x1x1x1xi32>) {
  ^bb0(%x0: i32, %x1: i32, %x2: i32):
    %t0 = arith.subi %x0, %x1 : i32
    linalg.yield %t0 : i32
  } -> tensor<1x1x1x1xi32>
  %3 = linalg.pooling_nhwc_max_unsigned {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %0 : tensor<1x1x1x1xi32>, tensor<1x1xi32>) outs(%2 : tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
  return %3 : tensor<1x1x1x1xi32>
}

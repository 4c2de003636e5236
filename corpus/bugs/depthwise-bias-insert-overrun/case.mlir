// mlirfuzz: flaky on IREE 3.14.0: result 0[0, 1, 0, 1]: expected 1594242428, got 0; 4 of 12 elements wrong: only the last index of dim 3 (varies; failed in 100 of 100 runs) (guard pages show an access outside a buffer)
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x3x3x1xi8=119 96 -71 -43 43 7 11 24 84
// mlirfuzz-input: 3x2x1xi8=-52 -96 18 -12 -67 9
// mlirfuzz-input: 3xi32=862034647 1594243718 1868722824
func.func @main(%arg0: tensor<1x3x3x1xi8>, %arg1: tensor<3x2x1xi8>, %arg2: tensor<3xi32>) -> tensor<1x3x2x2xi32> {
  %0 = tensor.empty() : tensor<1x3x2x1xi32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%arg2 : tensor<3xi32>) outs(%0 : tensor<1x3x2x1xi32>) {
  ^bb0(%x0: i32, %x1: i32):
    linalg.yield %x0 : i32
  } -> tensor<1x3x2x1xi32>
  %2 = linalg.depthwise_conv_2d_nchw_chw {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1 : tensor<1x3x3x1xi8>, tensor<3x2x1xi8>) outs(%1 : tensor<1x3x2x1xi32>) -> tensor<1x3x2x1xi32>
  %3 = arith.constant 0 : i32
  %4 = tensor.empty() : tensor<1x3x2x2xi32>
  %5 = linalg.fill ins(%3 : i32) outs(%4 : tensor<1x3x2x2xi32>) -> tensor<1x3x2x2xi32>
  %6 = tensor.insert_slice %2 into %5[0, 0, 0, 1] [1, 3, 2, 1] [1, 1, 1, 1] : tensor<1x3x2x1xi32> into tensor<1x3x2x2xi32>
  return %6 : tensor<1x3x2x2xi32>
}

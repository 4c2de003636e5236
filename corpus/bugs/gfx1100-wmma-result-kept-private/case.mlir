// mlirfuzz: mismatch (emulated) on IREE 3.14.0: result 0[0, 1, 0, 0]: expected 2.0, got 1.0; 1 of 4 elements wrong
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x3x2xbf16=0 0 1 0 0 0
// mlirfuzz-input: 2x1x2x2xbf16=0 0 0 0 0 0 1 0
// mlirfuzz-input: 1x2x2x1xbf16=0 0 0 0
func.func @main(%arg0: tensor<1x1x3x2xbf16>, %arg1: tensor<2x1x2x2xbf16>, %arg2: tensor<1x2x2x1xbf16>) -> tensor<1x2x2x1xbf16> {
  %0 = linalg.conv_2d_nchw_fchw {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %arg1 : tensor<1x1x3x2xbf16>, tensor<2x1x2x2xbf16>) outs(%arg2 : tensor<1x2x2x1xbf16>) -> tensor<1x2x2x1xbf16>
  %1 = tensor.empty() : tensor<1x2x2x1xbf16>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%0 : tensor<1x2x2x1xbf16>) outs(%1 : tensor<1x2x2x1xbf16>) {
  ^bb0(%x0: bf16, %x1: bf16):
    %t0 = linalg.index 1 : index
    %t1 = arith.index_cast %t0 : index to i32
    %t2 = arith.sitofp %t1 : i32 to bf16
    %t3 = arith.addf %x0, %t2 : bf16
    linalg.yield %t3 : bf16
  } -> tensor<1x2x2x1xbf16>
  return %2 : tensor<1x2x2x1xbf16>
}

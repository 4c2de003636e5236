// mlirfuzz: compile-crash on IREE 3.14.0: OpPipelineAdaptorPass: SIGSEGV in mlir::Type::getContext from OperationVerifier::verifyOpAndDominance
// mlirfuzz-target: aarch64-sve128
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-triple=aarch64-unknown-linux-gnu --iree-llvmcpu-target-cpu=neoverse-v2 --iree-input-demote-f64-to-f32=false --iree-llvmcpu-enable-scalable-vectorization=true --iree-experimental-vscale-value=1
// mlirfuzz-input: 8x32xf32=-12.5 16 10 20.5 -2 16.5 -31.5 -10 10 23.5 -25 14 -30.5 -17 0.5 10.5 27 -5.5 -1 19 -28 25 3.5 -3 27 -30 30.5 -15.5 1 5 18.5 1.5 6.5 21.5 6.5 15.5 7 -31.5 -15.5 -13.5 -22.5 -0.5 16.5 2.5 -26.5 -28 -6.5 8 13.5 -22 -30.5 18 21 -30.5 -1 -25 -16 10.5 -20.5 -21.5 -31.5 25 18 11 21 16.5 -25 -8.5 -1.5 -27 13.5 -1 -24 -16 19.5 -16.5 -4.5 -29.5 -31 -26.5 -7 3.5 16 29 -30 2 -9.5 -23 -4 29.5 -26 -15.5 -8 24 30.5 -27 -27.5 -28 20.5 -23.5 -2.5 3.5 -14.5 -14 -24.5 30 20 9 -6.5 -4 10.5 13.5 5 18 30 23 -19.5 31 -6 30 23 -4.5 -13 -4.5 31 14.5 -28 -25 -1 -18 -28.5 2.5 -27 -28 -17.5 10.5 -21 -23.5 7 -26 6.5 -15 -27 18 9.5 9 25 13.5 5 14.5 -3 -1.5 -16 -23 -12.5 5.5 18 6 24.5 -5.5 31.5 29 21.5 9 23 -5 15.5 10.5 -23.5 -6.5 2 -5.5 -0.5 13 -23 -30.5 2 29.5 30 -11.5 -7 -1.5 -7.5 4.5 -30 -28.5 9 -18.5 -27 -28.5 -14.5 0.5 -11.5 9 29 -12 2.5 31.5 -19 -5.5 -5.5 19.5 20.5 -30 -17.5 -11.5 -12.5 24 -5 -14 -18 18 16 -7.5 27 30.5 -12.5 15.5 -18.5 -16.5 12 -31.5 -31 -26 19.5 22.5 26.5 16.5 -9 -13 15 -23 12 -31 -27 10 26.5 6.5 9 14 16.5 -2 -7.5 30.5 -15 18.5 1.5 31 -17.5 17.5 20 7 -15.5 -13 -15 15.5
// mlirfuzz-input: 8x16xf32=92 -4 -38 -60 -60 22 112 -92 -120 -34 106 -30 -8 56 -66 72 -54 -12 78 74 -120 -120 88 36 -70 8 40 48 -58 -12 -94 -118 -12 30 16 -84 -110 44 -2 42 120 -78 92 -102 114 72 54 4 44 -110 124 74 86 -76 66 -96 116 90 90 46 -116 -10 -94 -26 102 -24 60 -12 56 48 -26 -70 60 -120 34 30 88 46 -124 -108 -126 -30 -38 -32 14 16 72 -20 32 110 -108 94 86 90 6 122 18 -34 -48 86 116 70 -96 124 -26 -30 -78 -108 2 -28 -8 -56 104 126 -22 10 -42 -76 50 20 72 -46 44 -54 -74 -98 30 -126
func.func @main(%arg0: tensor<8x32xf32>, %arg1: tensor<8x16xf32>) -> (tensor<16x32xf32>, tensor<4x4x32xf32>) {
  %0 = arith.constant 0.0 : f32
  %1 = tensor.empty() : tensor<16x32xf32>
  %2 = linalg.fill ins(%0 : f32) outs(%1 : tensor<16x32xf32>) -> tensor<16x32xf32>
  %3 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2) -> (d1, d0)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d2, d0)>],
      iterator_types = ["parallel", "reduction", "parallel"]}
      ins(%arg0, %arg1 : tensor<8x32xf32>, tensor<8x16xf32>) outs(%2 : tensor<16x32xf32>) {
  ^bb0(%x0: f32, %x1: f32, %x2: f32):
    %t0 = arith.mulf %x0, %x1 : f32
    %t1 = arith.addf %x2, %t0 : f32
    linalg.yield %t1 : f32
  } -> tensor<16x32xf32>
  %4 = tensor.expand_shape %3 [[0, 1], [2]] output_shape [4, 4, 32] : tensor<16x32xf32> into tensor<4x4x32xf32>
  return %3, %4 : tensor<16x32xf32>, tensor<4x4x32xf32>
}

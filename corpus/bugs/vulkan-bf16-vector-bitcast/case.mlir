// mlirfuzz: compile-error on IREE 3.14.0: ConvertToSPIRVPass: failed to legalize operation 'vector.bitcast': %93 = "vector.bitcast"(%92) : (vector<2xf32>) -> vector<4xbf16>
// mlirfuzz-target: vulkan
// mlirfuzz-flags: --iree-hal-target-backends=vulkan-spirv --iree-vulkan-target=llvmpipe --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x2x2xbf16=-8 -204 -172 -204
// mlirfuzz-input: 1x2x16xbf16=-44 4 13 -50 -31 57 53 21 -33 33 13 -59 13 27 -48 -1 27 33 2 -17 59 39 37 17 -54 35 -37 -53 -40 24 -11 -12
// mlirfuzz-input: 1x2x16xf32=-20.5 13 -26.5 16 -23 28.5 3 3.5 -3 18.5 -20 -1 -16 31.5 -7.5 1.5 -19.5 -2.5 7.5 -20.5 -2.5 -8 13.5 6 21.5 -16.5 -2 -13 -1.5 14 -16 -28
func.func @main(%arg0: tensor<1x2x2xbf16>, %arg1: tensor<1x2x16xbf16>, %arg2: tensor<1x2x16xf32>) -> tensor<1x2x16xf32> {
  %0 = linalg.batch_matmul
      ins(%arg0, %arg1 : tensor<1x2x2xbf16>, tensor<1x2x16xbf16>) outs(%arg2 : tensor<1x2x16xf32>) -> tensor<1x2x16xf32>
  return %0 : tensor<1x2x16xf32>
}

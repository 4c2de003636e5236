// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 8x1x5xf16=27 -50 -44 47 -4 10 -43 -10 -47 -9 42 -51 51 -46 -9 62 -23 18 -5 -4 -22 -29 -63 31 -51 -61 -50 42 47 -55 -56 -38 32 57 12 4 -63 4 -17 13
// mlirfuzz-input: 5x8xf16=-45 37 38 -16 -16 15 45 4 -22 -58 -47 -44 47 -54 33 18 22 -41 -49 28 58 -35 48 36 -23 29 -56 13 36 -12 -48 36 -41 58 -38 -42 -35 -49 -34 42
// mlirfuzz-input: 8x1x8xf32=-74 80 -86 -92 -106 -88 -52 12 52 88 102 -100 -50 -102 -100 70 -26 122 -98 10 38 -102 -38 -80 98 56 -112 54 -40 -112 50 -80 -12 42 -42 -90 48 -8 -30 18 -28 -74 90 -32 102 -104 94 -36 64 -92 98 -110 -126 -76 -116 -88 -96 20 -8 16 66 -2 -112 -42
func.func @main(%arg0: tensor<8x1x5xf16>, %arg1: tensor<5x8xf16>, %arg2: tensor<8x1x8xf32>) -> tensor<8x1x8xf32> {
  %0 = linalg.contract indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
      ins(%arg0, %arg1 : tensor<8x1x5xf16>, tensor<5x8xf16>) outs(%arg2 : tensor<8x1x8xf32>) -> tensor<8x1x8xf32>
  return %0 : tensor<8x1x8xf32>
}

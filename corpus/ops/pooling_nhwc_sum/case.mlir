// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x14x10x1xf32=-248 92 20 232 -112 -220 -12 112 88 -228 -60 220 -216 -112 172 -224 -4 -244 -156 116 -180 148 -132 236 -164 80 -236 -12 -112 -40 -44 -104 204 252 108 -28 -8 -212 12 -180 48 44 -180 216 -224 84 140 168 136 108 160 -28 -216 -148 104 248 -100 -252 196 -248 136 112 180 -80 -124 28 236 -148 52 -72 152 208 80 -244 24 -72 -140 56 -20 28 64 48 144 -152 -172 8 236 188 -72 88 4 192 228 -248 -248 -68 -56 68 116 184 48 -236 -168 -192 84 -160 -68 -196 -88 88 -200 -236 144 12 -224 -8 -200 -44 -168 -152 -144 -232 168 -216 36 -48 228 -252 40 -200 140 184 -252 -68 16 52 136 -76 64 -244
// mlirfuzz-input: 1x7x5x1xf32=-8 -26 82 80 -38 122 -50 -94 -84 -66 20 32 -102 -38 -98 -104 48 -48 -38 -76 26 -108 -80 26 -72 92 76 14 -56 -104 -110 46 122 86 4
func.func @main(%arg0: tensor<1x14x10x1xf32>, %arg1: tensor<1x7x5x1xf32>) -> tensor<1x7x5x1xf32> {
  %0 = tensor.empty() : tensor<1x2xf32>
  %1 = linalg.pooling_nhwc_sum {strides = dense<[2, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%arg0, %0 : tensor<1x14x10x1xf32>, tensor<1x2xf32>) outs(%arg1 : tensor<1x7x5x1xf32>) -> tensor<1x7x5x1xf32>
  return %1 : tensor<1x7x5x1xf32>
}

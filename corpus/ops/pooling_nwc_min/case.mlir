// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2x5x16xf32=80 88 40 176 -280 -416 -136 336 496 -384 256 168 200 -288 16 -296 504 104 208 -216 24 -208 -424 -472 -208 -392 488 8 -104 -424 24 -152 360 -504 216 -176 -504 -336 -320 8 496 -296 48 224 -144 400 448 -456 232 240 -88 152 16 496 424 8 -504 -88 -504 -208 -408 -200 -224 -416 -48 48 120 -184 -208 -504 -184 112 264 -32 336 -192 -216 24 -360 -392 96 152 -136 184 -336 -104 120 -400 -456 304 232 -384 -216 296 200 408 440 496 368 296 -384 -288 -240 120 -128 -32 -296 -184 -440 320 216 328 -240 504 -160 360 24 384 -440 -344 72 -264 -88 192 -264 208 -168 104 -272 296 -256 -80 -360 408 -312 -104 -8 -232 176 -304 304 184 -488 -384 96 328 272 96 408 -160 120 424 440 -176 504 -344 -384 384 -96 320
func.func @main(%arg0: tensor<2x5x16xf32>) -> tensor<2x1x16xf32> {
  %0 = tensor.empty() : tensor<5xf32>
  %1 = arith.constant 0x7F800000 : f32
  %2 = tensor.empty() : tensor<2x1x16xf32>
  %3 = linalg.fill ins(%1 : f32) outs(%2 : tensor<2x1x16xf32>) -> tensor<2x1x16xf32>
  %4 = linalg.pooling_nwc_min {strides = dense<[1]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%arg0, %0 : tensor<2x5x16xf32>, tensor<5xf32>) outs(%3 : tensor<2x1x16xf32>) -> tensor<2x1x16xf32>
  return %4 : tensor<2x1x16xf32>
}

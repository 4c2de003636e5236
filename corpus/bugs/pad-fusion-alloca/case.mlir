// mlirfuzz: compile-error on IREE 3.14.0: LLVMCPUCheckIRBeforeLLVMConversionPass: 'memref.alloca' op all stack allocations need to be hoisted to the entry block of the function
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false --iree-dispatch-creation-enable-fuse-padding-into-linalg-consumer-ops
// mlirfuzz-input: 1x1x1x2x1xf8E5M2FNUZ=-1 -6
// mlirfuzz-input: 2x1x1x2x1xf32=-82 -106 118 114
// mlirfuzz-input: 1x1x3x2x1xf32=31 -57 53 21 -33 33
func.func @main(%arg0: tensor<1x1x1x2x1xf8E5M2FNUZ>, %arg1: tensor<2x1x1x2x1xf32>, %arg2: tensor<1x1x3x2x1xf32>) -> tensor<1x1x3x2x1xf32> {
  %0 = tensor.empty() : tensor<1x1x1x2x1xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]}
      ins(%arg0 : tensor<1x1x1x2x1xf8E5M2FNUZ>) outs(%0 : tensor<1x1x1x2x1xf32>) {
  ^bb0(%x0: f8E5M2FNUZ, %x1: f32):
    %t0 = arith.extf %x0 : f8E5M2FNUZ to f32
    linalg.yield %t0 : f32
  } -> tensor<1x1x1x2x1xf32>
  %2 = arith.constant 0.0 : f32
  %3 = tensor.pad %1 low[0, 0, 1, 0, 0] high[0, 0, 2, 0, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index, %i4: index):
    tensor.yield %2 : f32
  } : tensor<1x1x1x2x1xf32> to tensor<1x1x4x2x1xf32>
  %4 = linalg.conv_2d_nhwgc_gfhwc {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%3, %arg1 : tensor<1x1x4x2x1xf32>, tensor<2x1x1x2x1xf32>) outs(%arg2 : tensor<1x1x3x2x1xf32>) -> tensor<1x1x3x2x1xf32>
  return %4 : tensor<1x1x3x2x1xf32>
}

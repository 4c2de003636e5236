// mlirfuzz: compile-error on IREE 3.14.0: GenericVectorizationPass: 'vector.contract' op invalid accumulator/result vector shape, expected: 'vector<3xf32>'
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false '--iree-preprocessing-pass-pipeline=builtin.module(iree-preprocessing-convert-conv-to-channels-last)'
// mlirfuzz-input: 1x3x1xf32=-8 -204 -172
// mlirfuzz-input: 3x1x2xf32=14.25 -13 -11 1 -3.25 -12.5
// mlirfuzz-input: 1x2x1xf32=14.75 -3.25
func.func @main(%arg0: tensor<1x3x1xf32>, %arg1: tensor<3x1x2xf32>, %arg2: tensor<1x2x1xf32>) -> tensor<1x2x1xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d3 + d4, d2)>, affine_map<(d0, d1, d2, d3, d4) -> (d4, d2, d1)>, affine_map<(d0, d1, d2, d3, d4) -> (d3, d1, d0)>],
      iterator_types = ["parallel", "parallel", "reduction", "parallel", "reduction"]}
      ins(%arg0, %arg1 : tensor<1x3x1xf32>, tensor<3x1x2xf32>) outs(%arg2 : tensor<1x2x1xf32>) {
  ^bb0(%x0: f32, %x1: f32, %x2: f32):
    %t0 = arith.mulf %x0, %x1 : f32
    %t1 = arith.addf %x2, %t0 : f32
    linalg.yield %t1 : f32
  } -> tensor<1x2x1xf32>
  return %0 : tensor<1x2x1xf32>
}

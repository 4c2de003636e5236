// mlirfuzz: compile-error on IREE 3.14.0: LLVMGPUConfigureTensorLayoutsPass: 'iree_vector_ext.to_layout' op operand #0 must be shaped of any non-token type values, but got 'i32'
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x32x1xi32=-2033749601 1281962364 767405004 1289984716 612502652 1448442740 1854937222 1673347898 1371041013 835545885 -1900045199 -1319909194 1226616402 -70314637 1731903712 1408988941 -767378313 44024246 63064829 -1299746642 1844867444 -1314259704 -358455454 1123641332 -2133770771 -344805956 52024272 -2032612209 -1043492641 1872011374 493978411 332487350
// mlirfuzz-input: i32=-1017898195
// mlirfuzz-input: 1x1x1xi32=1523662555
func.func @main(%arg0: tensor<1x32x1xi32>, %arg1: tensor<i32>, %arg2: tensor<1x1x1xi32>) -> tensor<1x1x1xi32> {
  %0 = tensor.extract %arg1[] : tensor<i32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d2, d3, d0)>, affine_map<(d0, d1, d2, d3) -> ()>, affine_map<(d0, d1, d2, d3) -> (d2, d0, d1)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%arg0, %0 : tensor<1x32x1xi32>, i32) outs(%arg2 : tensor<1x1x1xi32>) {
  ^bb0(%x0: i32, %x1: i32, %x2: i32):
    %t0 = arith.subi %x0, %x1 : i32
    %t1 = arith.addi %x2, %t0 : i32
    linalg.yield %t1 : i32
  } -> tensor<1x1x1xi32>
  return %1 : tensor<1x1x1xi32>
}

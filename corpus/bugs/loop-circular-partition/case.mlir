// mlirfuzz: compile-error on IREE 3.14.0: ScheduleExecutionPass: circular dependency: input operation uses partition output %9 = "stream.async.dispatch"(%7, %0, %2, %0, %0, %0) <{affinity = #hal.device.affinity<@__device_0>, entry_points = [@main_dispatch_0::@main_dispatch_0_elementwise_12_i32], operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1>, tied_operands = [-1 : index]}> : (!stream.resource<external>, index, index, index, index, index) -> !stream.resource<external> - this indicates the operation should be inside the partition
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 12xi32=-2033749601 1281962364 767405004 1289984716 612502652 1448442740 1854937222 1673347898 1371041013 835545885 -1900045199 -1319909194
// mlirfuzz-input: 12xi32=1226616402 -70314637 1731903712 1408988941 -767378313 44024246 63064829 -1299746642 1844867444 -1314259704 -358455454 1123641332
func.func @main(%arg0: tensor<12xi32>, %arg1: tensor<12xi32>) -> (tensor<12xi32>, tensor<12xi32>) {
  %0 = tensor.empty() : tensor<12xi32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
      iterator_types = ["parallel"]}
      ins(%arg0, %arg0 : tensor<12xi32>, tensor<12xi32>) outs(%0 : tensor<12xi32>) {
  ^bb0(%x0: i32, %x1: i32, %x2: i32):
    %t0 = arith.addi %x0, %x0 : i32
    linalg.yield %t0 : i32
  } -> tensor<12xi32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %8 = scf.for %2 = %c0 to %c3 step %c1 iter_args(%3 = %1) -> (tensor<12xi32>) {
    %4 = tensor.empty() : tensor<12xi32>
    %5 = linalg.generic {
        indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
        iterator_types = ["parallel"]}
        ins(%3, %arg1 : tensor<12xi32>, tensor<12xi32>) outs(%4 : tensor<12xi32>) {
    ^bb0(%x0: i32, %x1: i32, %x2: i32):
      %t0 = arith.subi %x0, %x1 : i32
      linalg.yield %t0 : i32
    } -> tensor<12xi32>
    %6 = tensor.empty() : tensor<12xi32>
    %7 = linalg.generic {
        indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
        iterator_types = ["parallel"]}
        ins(%5, %arg1 : tensor<12xi32>, tensor<12xi32>) outs(%6 : tensor<12xi32>) {
    ^bb0(%x0: i32, %x1: i32, %x2: i32):
      %t0 = arith.xori %x0, %x1 : i32
      linalg.yield %t0 : i32
    } -> tensor<12xi32>
    scf.yield %7 : tensor<12xi32>
  }
  %9 = tensor.empty() : tensor<12xi32>
  %10 = linalg.generic {
      indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
      iterator_types = ["parallel"]}
      ins(%8, %1 : tensor<12xi32>, tensor<12xi32>) outs(%9 : tensor<12xi32>) {
  ^bb0(%x0: i32, %x1: i32, %x2: i32):
    %t0 = arith.muli %x0, %x1 : i32
    linalg.yield %t0 : i32
  } -> tensor<12xi32>
  return %1, %10 : tensor<12xi32>, tensor<12xi32>
}

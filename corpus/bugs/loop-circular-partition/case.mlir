// mlirfuzz: compile-error on IREE 3.14.0: ScheduleExecutionPass: circular dependency: input operation uses partition output %7 = "stream.async.dispatch"(%5, %1, %0, %1, %1, %1) <{affinity = #hal.device.affinity<@__device_0>, entry_points = [@main_dispatch_0::@main_dispatch_0_elementwise_12_i32], operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1>, tied_operands = [-1 : index]}> : (!stream.resource<external>, index, index, index, index, index) -> !stream.resource<external> - this indicates the operation should be inside the partition
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
module {
  func.func private @twice(%arg0: tensor<12xi32>) -> tensor<12xi32> {
    %0 = arith.addi %arg0, %arg0 : tensor<12xi32>
    return %0 : tensor<12xi32>
  }
  func.func @main(%arg0: tensor<12xi32>, %arg1: tensor<12xi32>, %arg2: index, %arg3: index, %arg4: index) -> (tensor<12xi32>, tensor<12xi32>) {
    %0 = call @twice(%arg0) : (tensor<12xi32>) -> tensor<12xi32>
    %1 = scf.for %arg5 = %arg4 to %arg2 step %arg3 iter_args(%arg6 = %0) -> (tensor<12xi32>) {
      %3 = arith.xori %arg6, %arg1 : tensor<12xi32>
      scf.yield %3 : tensor<12xi32>
    }
    %2 = arith.muli %1, %0 : tensor<12xi32>
    return %0, %2 : tensor<12xi32>, tensor<12xi32>
  }
}

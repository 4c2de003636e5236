// mlirfuzz: compile-error on IREE 3.14.0: VerifyWorkgroupDistributionPass: 'linalg.generic' op write affecting operations on global resources are restricted to workgroup distributed contexts.
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-function: powers
module {
  func.func @powers(%arg0: tensor<?x?xi32>, %arg1: tensor<5x5xi32>, %arg2: i32, %arg3: i32) -> (tensor<?x?xi32>, i32) {
    %0:2 = scf.while (%arg4 = %arg0, %arg5 = %arg3) : (tensor<?x?xi32>, i32) -> (tensor<?x?xi32>, i32) {
      %1 = arith.cmpi slt, %arg5, %arg2 : i32
      scf.condition(%1) %arg4, %arg5 : tensor<?x?xi32>, i32
    } do {
    ^bb0(%arg4: tensor<?x?xi32>, %arg5: i32):
      %1 = linalg.matmul ins(%arg4, %arg1 : tensor<?x?xi32>, tensor<5x5xi32>) outs(%arg4 : tensor<?x?xi32>) -> tensor<?x?xi32>
      scf.yield %1, %arg5 : tensor<?x?xi32>, i32
    }
    return %0#0, %0#1 : tensor<?x?xi32>, i32
  }
}

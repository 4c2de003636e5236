// mlirfuzz: compile-error on IREE 3.14.0: VerifyWorkgroupDistributionPass: 'linalg.generic' op write affecting operations on global resources are restricted to workgroup distributed contexts.
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-function: powers
// mlirfuzz-input: 5x5xi32=8 6 5 3 3 1 1 1 2 8 6 9 5 6 9 7 6 5 6 9 3 8 7 1 4
// mlirfuzz-input: 5x5xi32=8 5 1 7 7 8 2 1 8 1 5 1 3 5 4 4 1 1 2 1 7 5 6 3 6
// mlirfuzz-input: i32=7
func.func @powers(%x: tensor<?x?xi32>, %w: tensor<5x5xi32>, %count: i32) -> (tensor<?x?xi32>, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r:2 = scf.while (%y = %x, %n = %zero) : (tensor<?x?xi32>, i32) -> (tensor<?x?xi32>, i32) {
    %more = arith.cmpi slt, %n, %count : i32
    scf.condition(%more) %y, %n : tensor<?x?xi32>, i32
  } do {
  ^bb0(%y: tensor<?x?xi32>, %n: i32):
    %zeros = linalg.fill ins(%zero : i32) outs(%y : tensor<?x?xi32>) -> tensor<?x?xi32>
    %next = linalg.matmul ins(%y, %w : tensor<?x?xi32>, tensor<5x5xi32>) outs(%zeros : tensor<?x?xi32>) -> tensor<?x?xi32>
    %m = arith.addi %n, %one : i32
    scf.yield %next, %m : tensor<?x?xi32>, i32
  }
  return %r#0, %r#1 : tensor<?x?xi32>, i32
}

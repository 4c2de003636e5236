// mlirfuzz: mismatch on IREE 3.14.0: result 0[0]: expected 1, got 0; 1 of 2 elements wrong: only index 0 of dim 0, all zero
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 2xi32=0 0
// mlirfuzz-input: 1xi32=0
// mlirfuzz-input: 2xi32=1 1
module {
  func.func @main(%arg0: tensor<2xi32>, %arg1: tensor<1xi32>, %arg2: tensor<2xi32>) -> tensor<2xi32> {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %c1 = arith.constant 1 : index
    %0 = scf.for %arg3 = %c0 to %c2 step %c1 iter_args(%arg4 = %arg0) -> (tensor<2xi32>) {
      %inserted_slice = tensor.insert_slice %arg1 into %arg2[%arg3] [1] [1] : tensor<1xi32> into tensor<2xi32>
      scf.yield %inserted_slice : tensor<2xi32>
    }
    return %0 : tensor<2xi32>
  }
}

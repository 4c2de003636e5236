// mlirfuzz: compile-error on IREE 3.14.0: ConvertStableHloToIreeInputDialects: 'tensor.collapse_shape' op expected collapsed type to be 'tensor<2x2x2xi8>', but got 'tensor<2x2x2xi32>'
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-program: stablehlo 4b4edbc645cf eNqtkbFuAjEMht/FcwYuXapbO7ExdEMIBc7cRQpx5CSg9nTvXiccIKRKMJAMtn//9qcoI6yYejZHaEfw1GGEdj3C0oecipR+Apb4Pcc4mJKsG6XL3SjorpY5AfsJk4K4N84wtAfjIk4iUEA2viv7ZcqkxHaXU+VtpP8CU6vm3cwvOgaKNuGztzaq+Zf7oZ+BF3XykV0MZY31CXvk7Z78iVxOlnwFi/fyEzPWOlN6d8XRua5eSD7YfrgVPVMO4tMKfpFpG0gYcW5PcsTDGLOrohbpDyX8qik=
// mlirfuzz-input: 1x2x2x2xi8=1 2 3 4 5 6 7 8
// mlirfuzz-input: 2x1x2x2xi8=1 2 3 4 5 6 7 8
func.func @main(%arg0: tensor<1x2x2x2xi8>, %arg1: tensor<2x1x2x2xi8>) -> (tensor<1x2x1x1xi32>) {
  %0 = "stablehlo.convolution"(%arg0, %arg1) <{dimension_numbers = #stablehlo.conv<[b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1]>, rhs_dilation = array<i64: 1, 1>, feature_group_count = 2 : i64, batch_group_count = 1 : i64, window_strides = array<i64: 1, 1>, padding = dense<[[0, 0], [0, 0]]> : tensor<2x2xi64>}> : (tensor<1x2x2x2xi8>, tensor<2x1x2x2xi8>) -> tensor<1x2x1x1xi32>
  return %0 : tensor<1x2x1x1xi32>
}

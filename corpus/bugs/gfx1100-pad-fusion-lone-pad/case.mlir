// mlirfuzz: mismatch (emulated) on IREE 3.14.0: result 0[0, 0, 1, 0]: expected 0, got 2146795509; 1 of 2 elements wrong: only the last index of dim 2
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false --iree-dispatch-creation-enable-fuse-padding-into-linalg-producer-ops
// mlirfuzz-program: stablehlo 24baff073a49 eNqdUDEOwyAM/ItnhjTdsnbqlqFblMEpNIlEIQKjKEL5ew2iS4emKh5s7jifTYTW2dHhE5oIxkrloekiXM0SKEG0LSrlW8l+wlR0J5GjFyDfT0oB87mGXYC/o0YHzQO1VzsDdlEOjUwGLEMiNw+BsmHPfISLNZ7QfPX9wZBcOPTjLkiYmgxbhqAqB/Y8S4vyaP367/WrrPycSNs1c8yKiu/TPE4F4OAvYswpHzQlQc3AC20Pj/k=
// mlirfuzz-input: 1x1x1x1xi32=0
func.func @main(%arg0: tensor<1x1x1x1xi32>) -> (tensor<1x1x2x1xi32>) {
  %0 = stablehlo.constant dense<0> : tensor<i32>
  %1 = "stablehlo.pad"(%arg0, %0) <{edge_padding_low = array<i64: 0, 0, 1, 0>, edge_padding_high = array<i64: 0, 0, 0, 0>, interior_padding = array<i64: 0, 0, 0, 0>}> : (tensor<1x1x1x1xi32>, tensor<i32>) -> tensor<1x1x2x1xi32>
  return %1 : tensor<1x1x2x1xi32>
}

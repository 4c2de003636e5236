// mlirfuzz: compile-crash on IREE 3.14.0: LLVM ERROR: Do not know how to promote this operator!
// mlirfuzz-target: gfx1100
// mlirfuzz-flags: --iree-hal-target-backends=rocm --iree-rocm-target=gfx1100 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1xi8=-15
// mlirfuzz-input: 1xi8=-79
// mlirfuzz-input: 1xi8=43
func.func @main(%arg0: tensor<1x?xi8>, %arg1: tensor<?xi8>, %arg2: tensor<1xi8>) -> tensor<1xi8> {
  %0 = linalg.matvec
      ins(%arg0, %arg1 : tensor<1x?xi8>, tensor<?xi8>) outs(%arg2 : tensor<1xi8>) -> tensor<1xi8>
  return %0 : tensor<1xi8>
}

// mlirfuzz: compile-error on IREE 3.14.0: ConvertToLLVMPass: failed to legalize operation 'arith.truncf' that was explicitly marked illegal: %42 = "arith.truncf"(%41) : (vector<2xf64>) -> vector<2xf8E4M3FNUZ>
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x1x1x2xf64=-1 -8
func.func @main(%arg0: tensor<1x1x1x2xf64>) -> tensor<1x1x1x2xf8E4M3FNUZ> {
  %0 = tensor.empty() : tensor<1x1x1x2xf8E4M3FNUZ>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%arg0 : tensor<1x1x1x2xf64>) outs(%0 : tensor<1x1x1x2xf8E4M3FNUZ>) {
  ^bb0(%x0: f64, %x1: f8E4M3FNUZ):
    %t0 = arith.truncf %x0 : f64 to f8E4M3FNUZ
    linalg.yield %t0 : f8E4M3FNUZ
  } -> tensor<1x1x1x2xf8E4M3FNUZ>
  return %1 : tensor<1x1x1x2xf8E4M3FNUZ>
}

// mlirfuzz: compile-error on IREE 3.14.0: ConvertTorchToLinalg: 'tensor.collapse_shape' op expected reassociation map #0 to have size equal to the expanded rank (5), but it is 4.
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-program: torch 82fb86e0579d eNqtkT0PwiAQhv/LzQyWbl2d3BzcGmNQsCWhHOHDjzT97x5YdXDQGGG449737oEwwtpj58UAzQgWpQrQtCOsrEsxl+LVqRw3cwy9yElbMZ73loF8WOYEjjWHiUE4CCM8NEdhgpqogE55YWUGUJuI0et9igW4Jf0LKGfV36FLHBwGHdWn19as/hG8YNUbOxsKkUyBLqDk7oD2hCZFjbawyX7/jqr0S21E1l4Vg+cyfUF5r7v+eeg8Jkc+zkBdiDALEy1SvQrJxDyGU+kGG+apOw==
// mlirfuzz-input: 1x2x2x2xf32=0.25 0.5 0.75 1 1.25 1.5 1.75 2
// mlirfuzz-input: 2x1x2x2xf32=0.25 0.5 0.75 1 1.25 1.5 1.75 2
func.func @main(%arg0: !torch.vtensor<[1,2,2,2],f32>, %arg1: !torch.vtensor<[2,1,2,2],f32>) -> (!torch.vtensor<[1,2,3,3],f32>) {
  %0 = torch.constant.none
  %1 = torch.constant.int 1
  %2 = torch.prim.ListConstruct %1, %1 : (!torch.int, !torch.int) -> !torch.list<int>
  %3 = torch.constant.int 0
  %4 = torch.prim.ListConstruct %3, %3 : (!torch.int, !torch.int) -> !torch.list<int>
  %5 = torch.constant.bool true
  %6 = torch.constant.int 2
  %7 = torch.aten.convolution %arg0, %arg1, %0, %2, %4, %2, %5, %4, %6 : !torch.vtensor<[1,2,2,2],f32>, !torch.vtensor<[2,1,2,2],f32>, !torch.none, !torch.list<int>, !torch.list<int>, !torch.list<int>, !torch.bool, !torch.list<int>, !torch.int -> !torch.vtensor<[1,2,3,3],f32>
  return %7 : !torch.vtensor<[1,2,3,3],f32>
}

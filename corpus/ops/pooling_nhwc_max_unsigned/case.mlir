// mlirfuzz: pass on IREE 3.14.0
// mlirfuzz-target: llvm-cpu
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=x86-64-v3 --iree-input-demote-f64-to-f32=false
// mlirfuzz-input: 1x8x1x5xi32=291588705 -359858716 -13246005 -1468905939 -321446740 708189122 -1207168437 -1686868482 -1088568615 482766955 -1873977095 1936077545 -1468802180 -1943308381 -415723550 -1492709907 657807660 1239776829 277129487 1869292304 917931110 766235109 -304205565 334998677 1307530467 1685946037 -1126435825 266369328 217145488 746867567 976291250 711559682 19051724 1217903044 -1405657826 -152679132 179463970 1562329482 901786540 -1123422803
func.func @main(%arg0: tensor<1x8x1x5xi32>) -> tensor<1x3x1x5xi32> {
  %0 = arith.constant 0 : i32
  %1 = tensor.pad %arg0 low[0, 0, 1, 0] high[0, 2, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %0 : i32
  } : tensor<1x8x1x5xi32> to tensor<1x10x3x5xi32>
  %2 = tensor.empty() : tensor<3x3xi32>
  %3 = arith.constant 0 : i32
  %4 = tensor.empty() : tensor<1x3x1x5xi32>
  %5 = linalg.fill ins(%3 : i32) outs(%4 : tensor<1x3x1x5xi32>) -> tensor<1x3x1x5xi32>
  %6 = linalg.pooling_nhwc_max_unsigned {strides = dense<[3, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%1, %2 : tensor<1x10x3x5xi32>, tensor<3x3xi32>) outs(%5 : tensor<1x3x1x5xi32>) -> tensor<1x3x1x5xi32>
  return %6 : tensor<1x3x1x5xi32>
}

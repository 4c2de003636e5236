// mlirfuzz: pass (emulated) on IREE 3.14.0
// mlirfuzz-target: aarch64-sve256
// mlirfuzz-flags: --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-triple=aarch64-unknown-linux-gnu --iree-llvmcpu-target-cpu=neoverse-v1 --iree-input-demote-f64-to-f32=false --iree-llvmcpu-enable-scalable-vectorization=true --iree-experimental-vscale-value=2 --iree-opt-data-tiling=true --iree-llvmcpu-enable-ukernels=all
// mlirfuzz-inputs: too large to list; they are the input_N.npy files of this case's folder
// An int8 matmul with zero points on both operands and on the result, and a scale for each column.
// As in oneDNN's kernels, the zero points are made up for after the product.
func.func @main(%source: tensor<85x324xi8>, %weights: tensor<324x243xi8>, %scales: tensor<243xf32>) -> tensor<85x243xi8> {
  %source_zero = arith.constant 3 : i32
  %weights_zero = arith.constant -2 : i32
  %by_both = arith.constant -1944 : i32  // 324 * 3 * -2
  %result_zero = arith.constant 5.0 : f32
  %source_scale = arith.constant 0.25 : f32
  %least = arith.constant -128.0 : f32
  %greatest = arith.constant 127.0 : f32
  %zero = arith.constant 0 : i32
  %empty = tensor.empty() : tensor<85x243xi32>
  %zeros = linalg.fill ins(%zero : i32) outs(%empty : tensor<85x243xi32>) -> tensor<85x243xi32>
  %products = linalg.matmul ins(%source, %weights : tensor<85x324xi8>, tensor<324x243xi8>)
      outs(%zeros : tensor<85x243xi32>) -> tensor<85x243xi32>
  %row_empty = tensor.empty() : tensor<85xi32>
  %row_zeros = linalg.fill ins(%zero : i32) outs(%row_empty : tensor<85xi32>) -> tensor<85xi32>
  %row_totals = linalg.reduce ins(%source : tensor<85x324xi8>) outs(%row_zeros : tensor<85xi32>) dimensions = [1]
    (%element: i8, %total: i32) {
      %wide = arith.extsi %element : i8 to i32
      %next = arith.addi %total, %wide : i32
      linalg.yield %next : i32
    }
  %column_empty = tensor.empty() : tensor<243xi32>
  %column_zeros = linalg.fill ins(%zero : i32) outs(%column_empty : tensor<243xi32>) -> tensor<243xi32>
  %column_totals = linalg.reduce ins(%weights : tensor<324x243xi8>) outs(%column_zeros : tensor<243xi32>) dimensions = [0]
    (%element: i8, %total: i32) {
      %wide = arith.extsi %element : i8 to i32
      %next = arith.addi %total, %wide : i32
      linalg.yield %next : i32
    }
  // With scalable vectors IREE 3.14 cannot compile the last op fused into the matmul.
  %apart = util.optimization_barrier %products : tensor<85x243xi32>
  %bytes = tensor.empty() : tensor<85x243xi8>
  %result = linalg.generic {
      indexing_maps = [affine_map<(m, n) -> (m, n)>, affine_map<(m, n) -> (m)>, affine_map<(m, n) -> (n)>,
                       affine_map<(m, n) -> (n)>, affine_map<(m, n) -> (m, n)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%apart, %row_totals, %column_totals, %scales : tensor<85x243xi32>, tensor<85xi32>, tensor<243xi32>, tensor<243xf32>)
      outs(%bytes : tensor<85x243xi8>) {
  ^bb0(%product: i32, %row: i32, %column: i32, %weights_scale: f32, %_: i8):
    %by_row = arith.muli %row, %weights_zero : i32
    %by_column = arith.muli %column, %source_zero : i32
    %by_either = arith.addi %by_row, %by_column : i32
    %less = arith.subi %product, %by_either : i32
    %sum = arith.addi %less, %by_both : i32
    %real = arith.sitofp %sum : i32 to f32
    %scale = arith.mulf %source_scale, %weights_scale : f32
    %scaled = arith.mulf %real, %scale : f32
    %rounded = math.roundeven %scaled : f32
    %shifted = arith.addf %rounded, %result_zero : f32
    %above = arith.maximumf %shifted, %least : f32
    %clamped = arith.minimumf %above, %greatest : f32
    %byte = arith.fptosi %clamped : f32 to i8
    linalg.yield %byte : i8
  } -> tensor<85x243xi8>
  return %result : tensor<85x243xi8>
}

"""Small models of several dispatches."""


def mlp(layers=2, rows=12, width=16, dtype="f32"):
    """Layers of a matmul and a softmax. Each has weights of its own, and all are arguments."""
    x, w = f"tensor<{rows}x{width}x{dtype}>", f"tensor<{width}x{width}x{dtype}>"
    weights = ", ".join(f"%w{n}: {w}" for n in range(layers))
    lines = [
        f"func.func @main(%x0: {x}, {weights}) -> {x} {{",
        f"%zero = arith.constant 0.0 : {dtype}",
        "%c0 = arith.constant 0 : index",
        f"%rows = tensor.dim %x0, %c0 : {x}",
        f"%empty = tensor.empty({'%rows' * (rows == '?')}) : {x}",
        f"%zeros = linalg.fill ins(%zero : {dtype}) outs(%empty : {x}) -> {x}",
    ]
    for n in range(layers):
        lines += [
            f"%m{n} = linalg.matmul ins(%x{n}, %w{n} : {x}, {w}) outs(%zeros : {x}) -> {x}",
            f"%x{n + 1} = linalg.softmax dimension(1) ins(%m{n} : {x}) outs(%empty : {x}) -> {x}",
        ]
    return "\n".join([*lines, f"return %x{layers} : {x}", "}\n"])

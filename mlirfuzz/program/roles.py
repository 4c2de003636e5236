"""The inputs of a program that cannot take just any values, such as indices and masks."""

from collections.abc import Iterator

from mlirfuzz.program import model, scalar
from mlirfuzz.program.composite import Indices, Role
from mlirfuzz.program.model import Node, Program
from mlirfuzz.program.scalar import Apply, Element, Gather


def input_roles(program: Program) -> dict[int, Role]:
    """The role of each input that has one, by its number among the inputs."""
    roles: dict[int, Role] = {}
    for index, node in reversed(list(enumerate(program.nodes))):
        if isinstance(node, model.Reshape) and index in roles:
            roles[node.operands[0]] = roles[index]
        for number, role in _operand_roles(program, node):
            roles[node.operands[number]] = role
    return {number: roles[index] for number, index in enumerate(program.inputs) if index in roles}


def _operand_roles(program: Program, node: Node) -> Iterator[tuple[int, Role]]:
    if isinstance(node, model.Composite):
        yield from input_roles(program.decomposition(node)).items()
        yield from ((n, role) for n, role in node.op.roles().items() if n < len(node.operands))
    elif isinstance(node, model.Scatter):
        yield 1, Indices(node.type.shape[0], node.unique)
    elif isinstance(node, model.Structured) and len(node.operands) > len(node.maps):
        shapes = program.operand_shapes(node)
        for gather in (step for step in scalar.walk(*node.yields) if isinstance(step, Gather)):
            for position, bound in zip(gather.args, shapes[gather.operand], strict=True):
                match position:
                    case Apply("arith.index_cast", (Element(number),)):
                        yield number, Indices(bound)

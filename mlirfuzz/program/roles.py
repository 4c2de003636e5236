"""What a program does with its inputs: which are indices or masks, and which it only reads."""

from collections.abc import Iterator
from functools import lru_cache

from mlirfuzz.program import model, scalar
from mlirfuzz.program.composite import Indices, Role
from mlirfuzz.program.edit import inline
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


@lru_cache(maxsize=256)
def read_only_inputs(program: Program) -> list[bool]:
    """For each input, whether no op's destination is computed from it.

    IREE updates a destination in place even if that is an argument, and it may fold away the ops
    between the two.
    """
    core, feeding = inline(program), set[int]()
    for index, node in reversed(list(enumerate(core.nodes))):
        if index in feeding or isinstance(node, model.Ordering):
            feeding.update(node.operands)
        elif isinstance(node, model.Structured):
            feeding.update(node.operands[node.input_count : len(node.maps)])
        elif isinstance(node, model.Insert):
            feeding.add(node.operands[1])
    return [index not in feeding for index in core.inputs]

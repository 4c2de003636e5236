"""The `stream` dialect: a host program whose tensors are bytes, and whose work is in order.

Timepoints are ignored, since running each op when it is reached is one legal schedule. An encoded
tensor is kept in row-major order, as the kernels keep it until their encodings are materialized.
"""

from mlirfuzz.interpret import dialects
from mlirfuzz.interpret.machine import Rule
from mlirfuzz.interpret.stream import commands, parameters, tensors, transfers

RULES: dict[str, Rule] = {
    **dialects.RULES,
    **commands.RULES,
    **parameters.RULES,
    **tensors.RULES,
    **transfers.RULES,
}
"""All the rules of whole programs, and those of the stream dialect."""

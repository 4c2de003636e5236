"""Syntax that older IREE releases take and the installed parser does not."""

import re

from mlirfuzz.program.named import NAMED_OPS

SPELLING = "mlirfuzz.spelling"
"""The attribute in which a respelled op keeps the name that it had."""

_PACKING = re.compile(rb"\btensor\.(pack|unpack)\b")
_TRANSPOSED = re.compile(rb"\blinalg\.((\w*matmul)_transpose_[ab])\b\s*(\{\s*\}|\{)?")
_ELEMENTWISE = re.compile(
    rb"\blinalg\.(add|sub|mul|div|div_unsigned|max|min|powf|select|abs|ceil|erf|exp|floor|log|negf"
    rb"|reciprocal|round|rsqrt|sqrt|square|tanh)\b(?=\s*(?:\{|ins\b))"
)
_KIND = re.compile(rb"\blinalg\.elementwise\s+kind\s*=\s*#linalg\.elementwise_kind<(\w+)>")
_ELEMWISE = re.compile(rb"\blinalg\.elemwise_(?:un|bin)ary\s*\{[^}]*\bfun\s*=[^<]*<(\w+)>[^}]*\}")


def respell(text: bytes) -> bytes:
    """The same program in today's syntax."""
    text = _PACKING.sub(rb"linalg.\1", text)
    text = _TRANSPOSED.sub(_with_maps, text)
    for pattern in _KIND, _ELEMENTWISE, _ELEMWISE:
        text = pattern.sub(_with_kind, text)
    return text


def _with_maps(match: re.Match[bytes]) -> bytes:
    name, plain = match[1].decode(), match[2].decode()
    row = NAMED_OPS[name]
    loops = ", ".join(row.loops)
    maps = ", ".join(f"affine_map<({loops}) -> ({', '.join(term)})>" for term in row.terms)
    rest = ", " if match[3] == b"{" else "} "
    return f'linalg.{plain} indexing_maps = [{maps}] {{{SPELLING} = "{name}"{rest}'.encode()


def _with_kind(match: re.Match[bytes]) -> bytes:
    kind = {b"max": b"max_signed", b"min": b"min_signed"}.get(match[1], match[1])
    return b"linalg.elementwise <%s>" % kind

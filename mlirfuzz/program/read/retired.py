"""Syntax that older IREE releases take and the installed parser does not."""

import re
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from mlirfuzz.program.named import NAMED_OPS

SPELLING = "mlirfuzz.spelling"
"""The attribute in which a respelled op keeps the name that it had."""

# Each pattern starts with a literal, which `re` finds many times faster in a model's weights.
_PACKING = re.compile(rb"tensor(?<!\wtensor)\.(pack|unpack)\b")
_TRANSPOSED = re.compile(rb"linalg\.((\w*matmul)_transpose_[ab])\b\s*(\{\s*\}|\{)?")
_ELEMENTWISE = re.compile(
    rb"linalg\.(add|sub|mul|div|div_unsigned|max|min|powf|select|abs|ceil|erf|exp|floor|log|negf"
    rb"|reciprocal|round|rsqrt|sqrt|square|tanh)\b(?=\s*(?:\{|ins\b))"
)
_KIND = re.compile(rb"linalg\.elementwise\s+kind\s*=\s*#linalg\.elementwise_kind<(\w+)>")
_ELEMWISE = re.compile(rb"linalg\.elemwise_(?:un|bin)ary\s*\{[^}]*\bfun\s*=[^<]*<(\w+)>[^}]*\}")
_ATTENTION = re.compile(rb"\biree_linalg_ext\.attention\s*\{\s*(indexing_maps[^]]*\])\s*([,}])")

_Change: TypeAlias = Callable[[re.Match[bytes]], bytes]


def respell(text: bytes) -> bytes:
    """The same program in today's syntax, with every line still at its number."""
    changes: list[tuple[re.Pattern[bytes], _Change]] = [
        (_PACKING, lambda match: b"linalg." + match[1]),
        (_TRANSPOSED, _with_maps),
        (_KIND, _with_kind),
        (_ELEMENTWISE, _with_kind),
        (_ELEMWISE, _with_kind),
        (_ATTENTION, _with_properties),
    ]
    for pattern, change in changes:
        text = pattern.sub(partial(_keeping_lines, change), text)
    return text


def _keeping_lines(change: _Change, match: re.Match[bytes]) -> bytes:
    new = change(match)
    return new + b"\n" * (match[0].count(b"\n") - new.count(b"\n"))


def _with_properties(match: re.Match[bytes]) -> bytes:
    return b"iree_linalg_ext.attention <%s> %s" % (match[1], b"{" if match[2] == b"," else b"")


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

"""Reading a tool's log: what went wrong, where, and in words that are the same for one bug."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from mlirfuzz.toolchain.process import Finished

SOURCE_NAME = "case.mlir"


class Cause(Enum):
    ERROR = auto()
    CRASH = auto()
    TIMEOUT = auto()
    BAD_FLAG = auto()
    BAD_SOURCE = auto()
    """The source does not parse or verify, so no pass has run."""
    REFUSAL = auto()
    """The compiler says that it does not support something that the source itself has."""


@dataclass(frozen=True)
class Failure:
    """`message` is the telling line of the log, and is empty if a pass failed in silence.

    `lines` are the source lines that errors point at.
    """

    cause: Cause
    message: str
    log: str
    failing_pass: str = ""
    lines: tuple[int, ...] = ()

    @property
    def is_early(self) -> bool:
        """Whether it came before code generation, where most of a compile's time goes."""
        return self.cause not in (Cause.CRASH, Cause.TIMEOUT) and "hal.executable" not in self.log

    @property
    def signature(self) -> str:
        """Equal for failures that differ only in their shapes, types and names."""
        return ": ".join(filter(None, [self.failing_pass, generalize(self.message)]))


_ERROR = re.compile(r"^(?:(?P<file>.*?):(?P<line>\d+):\d+: |.*?: )?error: (?P<text>.*)", re.M)
# These only say that something failed, after or before the error that says what.
_WRAPPERS = re.compile(
    "Failures have been detected|A signal was caught|failed to run (translation|configuration)"
    "|failed to serialize executable|conversion to vm.module failed"
)
_RUNNING = re.compile(r"`([^`]+)` on '[\w.]+' operation")
_BAD_FLAG = re.compile(
    r"(Unknown command line argument '.*?')|(for the -.* option: .*)|(Unknown CPU for .*?)\.?$"
    r"|('.*' does not refer to a registered pass)|(target (?:backend|device) '.*' not registered)"
    r"|(Too many positional arguments)|(no such option \S+)"
    r"|(Unknown (?:ROCM|HIP|CUDA|Vulkan) target '.*')|(createTargetMachine\(.*\) failed.*)",
    re.M,
)
_SYNTAX = re.compile(
    r"custom op '|^expected |unregistered (dialect|operation)|undeclared SSA|^properties dictionary"
)
_REFUSAL = re.compile(
    r"\b(unsupported(?! pipeline)|not (yet |currently )?(supported|implemented)|only supports?)\b"
    # A front end says this of an op, or a form of an op, that it has no lowering for.
    r"|failed to legalize operation '(torch\.(aten|operator)|stablehlo|chlo|tosa)\b",
    re.I,
)
# Element types come from the source, so this is a refusal however late the pass that says it.
_LACKS_TYPE = re.compile(r"\b(F\d+E\d\w*|b?f\d+|i\d+) types? (is|are) not supported on", re.I)
# Checks that come late, and catch whatever any earlier pass left undone.
_VAGUE = re.compile(
    r"failed to legalize(?! operation 'linalg'| a scalable)|no diagnostic|failed to bufferize"
    r"|unresolved materialization|large vector sizes|stack allocation|write affecting operations"
    r"|illegal|LLVM ERROR(?!.*(: G_|lower arguments))|LLVM Translation failed|exceed|out of memory"
    r"|(^|: )(SIG[A-Z]+|status N)$|heap corruption"
)
_NO_MEMORY = re.compile("out of memory|bad_alloc|MemoryError")
# Which of glibc's checks notices it varies from run to run.
_HEAP_CORRUPTION = r"^.*(?:double free|corrupted|invalid pointer|(?:free|malloc)\(\): ).*"
_FATAL = re.compile(
    r"Assertion `.*' failed|LLVM ERROR: .*|UNREACHABLE executed.*|terminate called .*"
    f"|{_HEAP_CORRUPTION}",
    re.M,
)
# What ROCm prints before it aborts. The groups leave out the GPU's number and the addresses.
_GPU_FAULT = re.compile(
    r"(Memory access fault by GPU|HW Exception by GPU) node.*[Rr]eason ?: ?([^.\n]*)"
    r"|aborting with error ?: (HSA_STATUS_\w+): ([^.\n]*)"
)
_FRAME = re.compile(
    r"^\s*#?\d+\s+(?:\S+\s+)??0x[0-9a-f]+ +(?P<name>[^(\s].*|\(anonymous .*)$", re.M
)
# Frames of the signal handler and of containers, which many different crashes share.
_PLUMBING = re.compile(
    r"PrintStackTrace|SignalHandler|^(__|_?raise|abort|pthread|gsignal|std::|llvm::(Small|Dense"
    r"|report_|function_ref|detail|[a-z_]*cast|isa))|^(void|bool|decltype)"
)


def diagnose(finished: Finished) -> Failure:
    """Why a compile did not succeed, as far as its log tells.

    `BAD_SOURCE` and `REFUSAL` are only suspicions; see `needs_early_failure`.
    """
    log = finished.log
    if finished.status is None:
        return Failure(Cause.TIMEOUT, "the compiler did not finish in time", log)
    if complaint := complaint_about_flags(log):
        return Failure(Cause.BAD_FLAG, complaint, log)
    if finished.signal or "Stack dump:" in log or "LLVM ERROR:" in log or _NO_MEMORY.search(log):
        return Failure(Cause.CRASH, crash_title(finished), log)

    note = re.search(r"Pipeline failed while executing .*", log)
    running = _RUNNING.findall(note[0]) if note else []
    errors = [error for error in _ERROR.finditer(log) if not _WRAPPERS.search(error["text"])]
    last_line = "" if note else log.strip().rpartition("\n")[2] or f"status {finished.status}"
    message = errors[0]["text"] if errors else last_line
    lines = [int(x["line"]) for x in errors if (x["file"] or "").endswith(SOURCE_NAME)]
    in_source = _SYNTAX.search(message) or "note: see current operation" in log
    cause = Cause.REFUSAL if errors and _REFUSAL.search(message) else Cause.ERROR
    return Failure(
        Cause.BAD_SOURCE if in_source and any(lines) and not note else cause,
        message.strip(),
        log,
        running[-1].rpartition("::")[2] if running else "",
        tuple(filter(None, lines)),
    )


def complaint_about_flags(log: str) -> str | None:
    """The compiler may complain of an unknown chip or CPU and yet go on, for another machine."""
    found = _BAD_FLAG.search(log)
    return next(filter(None, found.groups())) if found else None


def needs_early_failure(failure: Failure) -> bool:
    """Whether the failure blames the source, which holds only if it comes early.

    Later passes work on IR that IREE made. If they find it invalid or unsupported, that is a bug.
    """
    if failure.cause is Cause.REFUSAL:
        return not _LACKS_TYPE.search(failure.message)
    return failure.cause is Cause.BAD_SOURCE


def crash_title(finished: Finished) -> str:
    """What a crashed process said last, or else its signal and the function that it was in."""
    if _NO_MEMORY.search(finished.log):
        return "out of memory"
    if gpu_fault := _GPU_FAULT.search(finished.log):
        return ": ".join(filter(None, gpu_fault.groups()))
    if fatal := _FATAL.search(finished.log):
        return fatal[0]
    names = (
        frame["name"].replace("(anonymous namespace)::", "")
        for frame in _FRAME.finditer(finished.log)
    )
    functions = [re.split(r"[(<]| \+ | /", name)[0] for name in names if not _PLUMBING.search(name)]
    # The innermost function is often an accessor that was handed a null.
    where = " from ".join(list(dict.fromkeys(x.strip() for x in functions))[:2])
    return (finished.signal or f"status {finished.status}") + (f" in {where}" if where else "")


def is_vague(signature: str) -> bool:
    """Whether unrelated bugs are likely to share this signature."""
    return bool(_VAGUE.search(signature))


@lru_cache(maxsize=1024)
def generalize(message: str) -> str:
    """Blank out what varies with the case: types, op and value names, and numbers.

    Doing so twice changes nothing more.
    """
    message = re.sub(r"^'[\w.]+' op ", "", message)
    message = re.sub(_HEAP_CORRUPTION, "heap corruption", message)
    message = re.sub(r"(Cannot select: )[^=]*= (\S+).*", r"\1\2", message)
    message = re.sub(r"\b(MI|instruction|cannot select): .*?\b(G_\w+).*", r"\1: \2", message)
    message = re.sub(r"(unable to translate instruction: \w+).*", r"\1", message)
    message = re.sub(
        r"operation ('[\w.]+') that .*\[\d+\]x[\d[].*", r"a scalable outer dim in \1", message
    )
    message = re.sub(
        r"(legalize operation '[\w.]+'|lower arguments).*| \(in function: .*", r"\1", message
    )
    message = re.sub(r"(?<=legalize operation 'linalg)\.\w+", "", message)
    message = re.sub(r"\b(tensor|memref|vector|affine_map)<.*>", r"\1<>", message)
    message = re.sub(r"\b(i|f|bf)\d+\w*", "T", message)
    message = re.sub(r"[%@][\w$.#]+", "%", message)
    return re.sub(r"-?\b(0x[0-9a-fA-F]+|\d+)\b", "N", message)[:200]

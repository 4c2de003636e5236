"""Runs a few lines of assembly, on chosen registers or as a whole launch."""

import numpy as np

from mlirfuzz.amdgpu import Reordering, dispatch, reordering, scheduler
from mlirfuzz.amdgpu.chips import IsaContext
from mlirfuzz.amdgpu.code_object import Argument, Kernel, Property
from mlirfuzz.amdgpu.decoder import Code
from mlirfuzz.amdgpu.dispatch import WaveOrder
from mlirfuzz.amdgpu.isa.operands import register
from mlirfuzz.amdgpu.memory import Allocation, Memory, Monitor, Segment
from mlirfuzz.amdgpu.values import U32
from mlirfuzz.amdgpu.waves import EXEC, SCC, Storage, Waves
from tests.amdgpu.assembler import assemble

WAVE32 = IsaContext("gfx1100", 32)
WAVE64 = IsaContext("gfx1100", 64)
CDNA3 = IsaContext("gfx942", 64)
RDNA4 = IsaContext("gfx1201", 32)
CDNA2 = IsaContext("gfx90a", 64)
CDNA4 = IsaContext("gfx950", 64)
CODE_START = 0x10000


def code_of(text, machine):
    return Code(machine, assemble(f"{text}\ns_endpgm\n", machine), CODE_START)


class Wave:
    """One wave with 256 bytes of LDS and 64 of scratch for each lane.

    A register is set to a number or an array. Its bytes fill as many registers as they need: an
    array's first axis runs over the lanes of a vector register.
    """

    def __init__(self, machine=WAVE32, **registers):
        self.machine = machine
        self.memory = Memory()
        size = machine.wave_size
        scratch = Segment("scratch", size, 64)
        starts = np.arange(size)[None] * scratch.stride
        lds = Segment("LDS", 1, 256)
        first = np.zeros((1, 1), int)
        self.waves = Waves(
            1, size, Storage(self.memory, lds, first, scratch, starts, first, Monitor())
        )
        self.waves.sgprs[EXEC] = self.waves.sgprs[EXEC + 1] = np.uint32(0xFFFFFFFF)
        self.set(**registers)

    def set(self, **registers):
        for name, value in registers.items():
            if isinstance(value, int):
                value = np.uint32(value % 2**32)
            elif type(value) is float:
                value = np.float32(value)
            value, found = np.asarray(value), register(name)
            if name == "scc":
                self.waves.sgprs[SCC] = np.bool_(value)
            elif found.vector and value.ndim:
                words = np.ascontiguousarray(value).reshape(len(value), -1).view(U32)
                self.waves.vgprs.update(enumerate(words.T[:, None], found.index))
            else:
                file = self.waves.vgprs if found.vector else self.waves.sgprs
                file.update(enumerate(value.reshape(-1).view(U32), found.index))
        return self

    def allocate(self, array):
        """The buffer's address, and a view of its contents."""
        region = Allocation.holding(array.tobytes())
        self.memory.add(region)
        return np.uint64(region.start), region.data[: array.nbytes].view(array.dtype)

    def run(self, text):
        scheduler.run([self.waves], code_of(text, self.machine), CODE_START, scheduler.Limits())
        return self

    def lanes(self, name, dtype=np.uint32, registers=None):
        """A vector register, with a second axis if a lane holds several elements."""
        first = register(name).index
        count = registers or max(np.dtype(dtype).itemsize // 4, 1)
        words = [self.waves.spread(self.waves.vgprs[first + i])[0] for i in range(count)]
        elements = np.stack(words, axis=1).view(dtype)
        return elements[:, 0] if elements.shape[1] == 1 else elements

    def __getitem__(self, name):
        """The bits of a scalar register or pair, or of lane 0 of a vector one."""
        found = register(name)
        file = self.waves.vgprs if found.vector else self.waves.sgprs
        is_pair = ":" in name or (name in ("vcc", "exec") and self.machine.wave_size == 64)
        return sum(int(file[found.index + i].item(0)) << 32 * i for i in range(1 + is_pair))


def launch(text, buffer, *, order=WaveOrder.LOCKSTEP, steps=10_000, **options):
    """Runs a kernel in one order on a copy of `buffer`, and returns the copy."""
    request, memory, contents = _prepare(text, buffer, **options)
    dispatch.run(request, memory, dispatch.Schedule(order), scheduler.Limits(steps))
    return contents


def examine(text, buffer, *, keep=Reordering.KEEP_OTHER, **options):
    """As `launch`, but looks for other orders. Returns any hazard as well."""
    request, memory, contents = _prepare(text, buffer, **options)
    return contents, reordering.run(request, memory, keep, scheduler.Limits())


def _prepare(text, buffer, *, grid=(1, 1, 1), workgroup=(32, 1, 1), machine=WAVE32):
    """The kernel starts with the buffer's address in s[0:1], its workgroup's position in s2 to s4,
    and 1024 bytes of LDS.
    """
    wait = "s_wait_kmcnt 0" if machine is RDNA4 else "s_waitcnt lgkmcnt(0)"
    kernel = Kernel(
        name="test",
        code=code_of(f"s_load_dwordx2 s[0:1], s[0:1], 0\n{wait}\n{text}", machine),
        entry=CODE_START,
        arguments=(Argument(0, 8, "global_buffer"),),
        argument_size=8,
        max_workgroup_size=1024,
        lds_size=1024,
        scratch_size=0,
        properties=Property.ARGUMENT_POINTER,
        preloaded_words=range(0),
        user_sgpr_count=2,
        workgroup_id_axes=(0, 1, 2),
        workitem_id_axes=3,
    )
    memory, region = Memory(), Allocation.holding(buffer.tobytes())
    address = memory.add(region).to_bytes(8, "little")
    request = dispatch.Launch(kernel, grid, workgroup, [address])
    return request, memory, region.data[: buffer.nbytes].view(buffer.dtype)

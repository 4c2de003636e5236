"""Calls the stand-in library through its C interface, with a kernel that IREE compiled."""

import os
from ctypes import CDLL, CFUNCTYPE, addressof, byref, c_char_p, c_size_t, c_void_p

import iree.compiler
import numpy as np
import pytest

from mlirfuzz.amdgpu import EmulatedGpu, GpuFaultKind, code_object, dispatch

SIZE = 64
NEGATE = f"""
func.func @negate(%a: tensor<{SIZE}xf32>) -> tensor<{SIZE}xf32> {{
  %b = arith.negf %a : tensor<{SIZE}xf32>
  return %b : tensor<{SIZE}xf32>
}}
"""


@pytest.fixture(scope="module")
def image():
    module = iree.compiler.compile_str(
        NEGATE, target_backends=["rocm"], extra_args=["--iree-rocm-target=gfx942"]
    )
    return module[module.index(b"\x7fELF") :]


class Client:
    def __init__(self, chip):
        self.gpu = EmulatedGpu(chip)
        self.hip = CDLL(os.environ["IREE_HIP_DYLIB_PATH"].removeprefix("file:"))
        self.module, self.function = c_void_p(), c_void_p()

    def load(self, image):
        (name,) = code_object.load(image, "gfx942").kernels
        return self.hip.hipModuleLoadDataEx(byref(self.module), image) or (
            self.hip.hipModuleGetFunction(byref(self.function), self.module, name.encode())
        )

    def upload(self, array):
        buffer = c_void_p()
        assert self.hip.hipMalloc(byref(buffer), c_size_t(array.nbytes)) == 0
        assert self.hip.hipMemcpy(buffer, array.tobytes(), c_size_t(array.nbytes)) == 0
        return buffer

    def download(self, buffer):
        array = np.empty(SIZE, np.float32)
        self.hip.hipMemcpy(c_void_p(array.ctypes.data), buffer, c_size_t(array.nbytes))
        return array

    def launch(self, *buffers, width=SIZE):
        pointers = (c_void_p * len(buffers))(*map(addressof, buffers))
        return self.hip.hipModuleLaunchKernel(
            self.function, 1, 1, 1, width, 1, 1, 0, None, pointers, None
        )


@pytest.fixture
def client(image, monkeypatch):
    monkeypatch.setenv("IREE_HIP_DYLIB_PATH", "")
    client = Client("gfx942")
    assert client.load(image) == 0
    return client


VALUES = np.arange(SIZE, dtype=np.float32)


def test_a_compiled_kernel_runs(client):
    result = client.upload(VALUES)
    assert client.launch(client.upload(VALUES), result) == 0
    assert client.gpu.take_fault() is None
    assert (client.download(result) == -VALUES).all()


def test_a_fault_is_kept_from_the_driver_and_reported_once(client):
    source, result = client.upload(VALUES), client.upload(VALUES)
    assert client.launch(source, client.upload(VALUES[1:])) == 0
    assert client.launch(source, result) == 0
    fault = client.gpu.take_fault()
    assert fault.kind is GpuFaultKind.OUT_OF_BOUNDS
    assert "in negate_dispatch_0" in str(fault)
    assert (client.download(result) == VALUES).all()
    assert client.gpu.take_fault() is None


def test_freed_memory_is_out_of_bounds(client):
    source, result = client.upload(VALUES), client.upload(VALUES)
    client.hip.hipFree(source)
    client.launch(source, result)
    assert client.gpu.take_fault().kind is GpuFaultKind.OUT_OF_BOUNDS


def test_fresh_memory_is_poisoned(client):
    buffer = c_void_p()
    client.hip.hipMalloc(byref(buffer), c_size_t(4 * SIZE))
    assert np.isnan(client.download(buffer)).all()


def test_registered_host_memory_is_used_in_place(client):
    host = VALUES.copy()
    assert client.hip.hipHostRegister(c_void_p(host.ctypes.data), c_size_t(host.nbytes), 0) == 0
    client.launch(client.upload(VALUES), c_void_p(host.ctypes.data))
    assert (host == -VALUES).all()


def test_a_bug_in_the_emulator_is_its_own_kind_of_fault(client, monkeypatch):
    monkeypatch.setattr(dispatch, "run", lambda *arguments: 1 / 0)
    client.launch(client.upload(VALUES), client.upload(VALUES))
    assert client.gpu.take_fault().kind is GpuFaultKind.INTERNAL


def test_a_launch_that_hardware_would_refuse_is_an_error(client):
    status = client.launch(client.upload(VALUES), client.upload(VALUES), width=2048)
    client.hip.hipGetErrorName.restype = c_char_p
    assert client.hip.hipGetErrorName(status) == b"hipErrorInvalidValue"


def test_code_for_another_chip_is_refused(image, monkeypatch):
    monkeypatch.setenv("IREE_HIP_DYLIB_PATH", "")
    client = Client("gfx1100")
    assert client.load(image) != 0
    assert client.gpu.take_fault().what == "code for gfx942 on an emulated gfx1100"


def test_a_host_function_is_called_at_once(client):
    seen = []
    client.hip.hipLaunchHostFunc(None, CFUNCTYPE(None, c_void_p)(seen.append), c_void_p(42))
    assert seen == [42]

import pytest

from grayzone import GrayzoneError
from grayzone.llm.gpu import gpu_failures_named
from grayzone.llm.local import _suits_bfloat16


def test_a_full_gpu_is_named_with_the_way_out():
    with pytest.raises(GrayzoneError) as raised, gpu_failures_named("big", "cuda"):
        raise RuntimeError(
            "CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total capacity of 8 GiB"
        )
    assert str(raised.value) == (
        "big failed on the GPU: CUDA out of memory. To use the CPU, set CUDA_VISIBLE_DEVICES to -1."
    )


def test_a_fault_on_the_cpu_is_not_blamed_on_a_gpu():
    with pytest.raises(RuntimeError, match="shapes"), gpu_failures_named("big", "cpu"):
        raise RuntimeError("The shapes differ")


def test_an_apple_gpu_gets_half_the_bytes_whatever_the_cpu_has(monkeypatch):
    monkeypatch.setattr("torch.cpu.get_capabilities", dict)
    assert (_suits_bfloat16("mps"), _suits_bfloat16("cpu")) == (True, False)


def test_a_gpu_that_only_emulates_bfloat16_does_not_get_it(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_bf16_supported", lambda including_emulation=True: including_emulation)
    assert not _suits_bfloat16("cuda")

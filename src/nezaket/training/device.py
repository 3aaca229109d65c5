"""Where torch computes, and in what precision."""

import torch
from accelerate import PartialState


def best_device() -> torch.device:
    """A GPU when there is one. ACCELERATE_USE_CPU=1 keeps the work on the CPU."""
    device: torch.device = PartialState().device
    return device


def mixed_precision(device: torch.device, wanted: bool = True) -> torch.autocast:
    """bf16 where the hardware has it; elsewhere it would be emulated, and slow."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        capabilities = torch.cpu.get_capabilities() if device.type == "cpu" else {}
        native = any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and native)


def batch_factor() -> int:
    """A GPU stays busy only on batches far larger than those that fit a CPU's cache."""
    return 1 if best_device().type == "cpu" else 32


def use_one_thread() -> None:
    torch.set_num_threads(1)

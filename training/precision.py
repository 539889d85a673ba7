"""Training runs in 16-bit floats where the processor has instructions for them. Imitated, they are far slower."""

import torch

HALVED = any(has for name, has in torch.cpu.get_capabilities().items() if name.endswith("bf16"))
PRECISION = torch.bfloat16 if HALVED else torch.float32


def autocast() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=HALVED)

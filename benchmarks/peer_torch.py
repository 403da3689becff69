"""Runs a peer's PyTorch script: `python peer_torch.py SCRIPT ARGUMENTS`.

The peers ask for bfloat16. Where that is emulated they take many times as long, which would flatter us, so there they
run in float32.
"""

import runpy
import sys
from functools import partial
from pathlib import Path

if __name__ == "__main__":
    import torch

    if not torch.cpu._is_avx512_bf16_supported():
        torch.autocast = partial(torch.autocast, enabled=False)
    del sys.argv[0]
    sys.path[0] = str(Path(sys.argv[0]).parent)
    runpy.run_path(sys.argv[0], run_name="__main__")

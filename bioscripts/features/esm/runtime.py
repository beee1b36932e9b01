"""What the network reads, and the ONNX Runtime session that runs it."""

from pathlib import Path

import numpy as np
import onnxruntime

__all__ = ["LONGEST_PIECE", "open_session", "saturates", "tokens"]

LONGEST_PIECE = 1022  # residues; ESM-2 was trained on no more
START, END, LETTERS = 0, 2, b"LAGVSERTIDPKQNFYMHWC"
_TOKENS = np.full(256, 4 + len(LETTERS), np.int64)  # X
_TOKENS[list(LETTERS + b"UO")] = [4 + LETTERS.index(letter) for letter in LETTERS + b"CK"]


def tokens(sequence: str) -> np.ndarray:
    """A batch of one. Activations share their scale across a batch, so others in it would change the result."""
    return np.concatenate([[START], _TOKENS[np.frombuffer(sequence.encode(), np.uint8)], [END]])[None]


def saturates(check: Path) -> bool:
    """Whether this CPU clips sums of 8-bit products, as x86 without VNNI does. `check` sums 64 ones."""
    (total,) = open_session(check, 1).run(None, {"input": np.ones((1, 64), np.float32)})
    return not np.allclose(total, 64, rtol=0.01)


def open_session(graph: Path | bytes, threads: int, widens: bool = False) -> onnxruntime.InferenceSession:
    """`widens` asks for the kernel that cannot saturate, which has half the speed."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # it keeps a plan for every length that it has seen
    options.add_session_config_entry("session.x64quantprecision", str(int(widens)))
    options.add_session_config_entry("session.force_spinning_stop", "1")  # leave the cores to the SVMs
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

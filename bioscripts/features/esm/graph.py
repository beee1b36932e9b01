"""Writing ESM-2's weights as an ONNX graph, a layer at a time so that memory stays small."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.external_data_helper import set_external_data
from safetensors import safe_open
from tqdm import tqdm

from .backbones import Backbone
from .runtime import LONGEST_PIECE, open_session, tokens

__all__ = ["saturation_check", "write_graph"]

HEADS, EPSILON = 20, 1e-5
TOKEN_DROPOUT = 0.88  # the factor that the model applies when nothing is masked
PAGE = 65536
# Ubiquitin and hen lysozyme. They show which channels run large, and those are the same for any protein.
PROBE = (
    "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
    "KVFGRCELAAAMKRHGLDNYRGYSLGNWVCAAKFESNFNTQATNRNTDGSTDYGILQINSRWWCNDGRTPGSRNLCNIPCSALLSSDITASVNCAKKIVSDGNGMNAW"
    "VAWRNRCKGTDVQAWIRGCRL"
)
# The inputs of a layer's matrix products, by the weights that read them.
READERS = {
    "attention": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "context": ("attention.output.dense",),
    "feed": ("intermediate.dense",),
    "hidden": ("output.dense",),
}
Weights = dict[str, np.ndarray]


class _Graph:
    """Nodes and constants. With a `stream`, matrices go into it instead of staying in memory."""

    def __init__(self, is_int8: bool = False, stream: BinaryIO | None = None) -> None:
        self._is_int8, self._stream = is_int8, stream
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def _name(self, value: str | np.ndarray) -> str:
        if isinstance(value, str):
            return value
        tensor = numpy_helper.from_array(np.ascontiguousarray(value), f"constant{len(self._constants)}")
        if self._stream and value.nbytes > PAGE:
            offset = self._stream.seek(-self._stream.tell() % PAGE, 1)
            set_external_data(tensor, Path(self._stream.name).name, offset, self._stream.write(tensor.raw_data))
            tensor.ClearField("raw_data")
            tensor = onnx.TensorProto.FromString(tensor.SerializeToString())  # only a copy frees the bytes
        self._constants.append(tensor)
        return tensor.name

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        domain, _, kind = operator.rpartition(".")
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, list(map(self._name, inputs)), [output], domain=domain, **attributes))
        return output

    def linear(self, values: str, weights: Weights, name: str) -> str:
        matrix, bias = weights[f"{name}.weight"].T, weights[f"{name}.bias"]
        if not self._is_int8:
            return self.add("Add", self.add("MatMul", values, matrix), bias)
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-20) / 127
        rounded = np.rint(matrix / scales).astype(np.int8)
        zeros = np.zeros(len(scales), np.int8)
        return self.add("com.microsoft.DynamicQuantizeMatMul", values, rounded, scales, zeros, bias)

    def normalise(self, values: str, weights: Weights, name: str) -> str:
        return self.add(
            "LayerNormalization", values, weights[f"{name}.weight"], weights[f"{name}.bias"], epsilon=EPSILON
        )

    def serialise(self, input_type: int, outputs: list[str], output_type: int) -> bytes:
        sources = [helper.make_tensor_value_info("input", input_type, None)]
        results = [helper.make_tensor_value_info(name, output_type, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "esm2", sources, results, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString()


def _add_layer(graph: _Graph, state: str, weights: Weights) -> tuple[str, dict[str, str]]:
    """The layer's output, and the values that `READERS` names."""
    angles = np.outer(np.arange(LONGEST_PIECE + 2), weights["attention.self.rotary_embeddings.inv_freq"])
    rotation = np.zeros(1, np.int64), np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
    attention = graph.normalise(state, weights, "attention.LayerNorm")
    query, key, value = (graph.linear(attention, weights, name) for name in READERS["attention"])
    query, key = (graph.add("com.microsoft.RotaryEmbedding", each, *rotation, num_heads=HEADS) for each in (query, key))
    context = graph.add("com.microsoft.MultiHeadAttention", query, key, value, num_heads=HEADS)
    state = graph.add("Add", state, graph.linear(context, weights, "attention.output.dense"))
    feed = graph.normalise(state, weights, "LayerNorm")
    hidden = graph.add("com.microsoft.Gelu", graph.linear(feed, weights, "intermediate.dense"))
    if "hidden.factor" in weights:
        hidden = graph.add("Mul", hidden, weights["hidden.factor"])
    state = graph.add("Add", state, graph.linear(hidden, weights, "output.dense"))
    return state, {"attention": attention, "context": context, "feed": feed, "hidden": hidden}


def _probe(state: np.ndarray, weights: Weights) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """One layer in float32: its output, and the largest size of each channel that a matrix reads."""
    graph = _Graph()
    output, read = _add_layer(graph, "input", weights)
    model = graph.serialise(onnx.TensorProto.FLOAT, [output, *read.values()], onnx.TensorProto.FLOAT)
    state, *values = open_session(model, 1).run(None, {"input": state})
    return state, {name: np.abs(each[0]).max(axis=0) for name, each in zip(read, values, strict=True)}


def _smoothed(weights: Weights, peaks: Mapping[str, np.ndarray]) -> Weights:
    """The same function, with large channels shrunk and the weights that read them grown (Xiao et al. 2023).

    A few channels are ten times the rest, and would take most of the 256 steps. Factors are powers of two,
    so they add no rounding and come out the same on any CPU.
    """
    changed = dict(weights)
    makers = {"attention": "attention.LayerNorm", "context": "attention.self.value", "feed": "LayerNorm"}
    for site, readers in READERS.items():
        excess = np.maximum(peaks[site] / np.quantile(peaks[site], 0.9), 1)
        factor = np.exp2(np.rint(np.log2(excess) / 2)).astype(np.float32)
        for name in readers:
            changed[f"{name}.weight"] = changed[f"{name}.weight"] * factor
        if site in makers:
            for name in (f"{makers[site]}.weight", f"{makers[site]}.bias"):
                changed[name] = (changed[name].T / factor).T
        else:
            changed[f"{site}.factor"] = 1 / factor
    return changed


def saturation_check() -> bytes:
    """A graph whose 8-bit products are all as large as they can be."""
    graph, weights = _Graph(is_int8=True), {"sum.weight": np.ones((16, 64), "f"), "sum.bias": np.zeros(16, "f")}
    return graph.serialise(onnx.TensorProto.FLOAT, [graph.linear("input", weights, "sum")], onnx.TensorProto.FLOAT)


def _read(source: Path, prefix: str) -> Weights:
    # Opened for each part, because pages of the mapped file count as memory until it is closed.
    with safe_open(source, "np") as stored:
        names = [name for name in stored.keys() if name.startswith(prefix)]  # noqa: SIM118
        return {name.removeprefix(prefix): stored.get_tensor(name) for name in names}


def write_graph(backbone: Backbone, source: Path, target: Path, is_int8: bool) -> None:
    """Write `target`, and its matrices beside it. Tokens go in; each tap comes out, normalised, in float16."""
    table = _read(source, "esm.embeddings.word_embeddings.")["weight"] * np.float32(TOKEN_DROPOUT)
    norms = _read(source, "esm.encoder.emb_layer_norm_")
    norms |= {"plain.weight": np.ones(backbone.width, np.float32), "plain.bias": np.zeros(backbone.width, np.float32)}
    with target.with_suffix(".data").open("wb") as stream:
        graph, probed, taps = _Graph(is_int8, stream), table[tokens(PROBE)], []
        state = graph.add("Gather", table, "input")
        for layer in tqdm(range(1, backbone.layers + 1), "converting", unit="layer", leave=False, disable=None):
            weights = _read(source, f"esm.encoder.layer.{layer - 1}.")
            if is_int8:
                probed, peaks = _probe(probed, weights)
                weights = _smoothed(weights, peaks)
            state, _ = _add_layer(graph, state, weights)
            if layer in backbone.taps:
                taps.append(graph.normalise(state, norms, "after" if layer == backbone.layers else "plain"))
        output = graph.add("Cast", graph.add("Concat", *taps, axis=-1), to=onnx.TensorProto.FLOAT16)
    target.write_bytes(graph.serialise(onnx.TensorProto.INT64, [output], onnx.TensorProto.FLOAT16))

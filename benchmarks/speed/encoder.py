"""The encoder's kernel, beside onnxruntime on the same network, one step at a time."""

import itertools
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view
from onnxruntime.quantization import quantize_dynamic

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.features import STEP_FRAMES, encoder
from harken.features.contrast import contrast, new_trackers
from harken.features.frontend import WEIGHTS
from harken.features.mfcc import BANDS, Mfcc, cosine_basis
from harken.features.outputs import SAID_DIMENSIONS
from speed.inputs import Inputs, Rows, cpu


class _Graph:
    """The network of models/recipe/student.py. Each block's past goes in and comes out beside the frames."""

    def __init__(self, weights: dict[str, Any]) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._names = map(str, itertools.count())
        self.past: dict[str, Floats] = {}
        node, outputs = self._node, []

        def layer(x: str, name: str, block: Any = ...) -> str:
            matrix, bias = weights[name][block], weights[f"{name}_bias"][block]  # the last bias is padded
            return node("Add", node("MatMul", x, matrix), bias[: matrix.shape[1]])

        def normalised(x: str) -> str:
            return node("RMSNormalization", x, np.ones(len(weights["merge_bias"]), np.float32))

        patches = node("Reshape", layer("patches", "patch"), np.array([STEP_FRAMES, -1]))
        x = layer(node("Relu", node("Concat", layer("ripples", "ripple"), patches, axis=1)), "merge")
        for block, (taps, dilation) in enumerate(zip(weights["taps"], map(int, weights["dilations"]), strict=True)):
            self.past[f"past{block}"] = np.zeros(((len(taps) - 1) * dilation, taps.shape[1]), np.float32)
            known = node("Concat", f"past{block}", x, axis=0)
            outputs.append(node("Slice", known, np.array([STEP_FRAMES]), np.array([1 << 30])))
            reached = node("Gather", known, np.add.outer(np.arange(len(taps)) * dilation, np.arange(STEP_FRAMES)))
            mixed = node("ReduceSum", node("Mul", reached, taps[:, None]), np.array([0]), keepdims=0)
            x = node("Add", x, layer(node("Relu", layer(normalised(mixed), "up", block)), "down", block))
        outputs.append(layer(normalised(x), "head"))
        values = [
            [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None, None]) for name in names]
            for names in (["patches", "ripples", *self.past], outputs)
        ]
        graph = onnx.helper.make_graph(self._nodes, "encoder", *values, self._constants)
        self.model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 23)], ir_version=11)

    def _node(self, kind: str, *given: Any, **attributes: int) -> str:
        names = [one if isinstance(one, str) else next(self._names) for one in given]
        arrays = [(one, name) for one, name in zip(given, names, strict=True) if not isinstance(one, str)]
        self._constants += [onnx.numpy_helper.from_array(*pair) for pair in arrays]
        self._nodes.append(onnx.helper.make_node(kind, names, [output := next(self._names)], **attributes))
        return output


def _patches(cepstra: Floats) -> Floats:
    """(steps, patches of its frames, values). The kernel's time includes this, and onnxruntime's does not."""
    contrast(cepstra @ cosine_basis().T, new_trackers(), contrasts := np.empty((len(cepstra), BANDS, 2), np.float32))
    windows = sliding_window_view(np.pad(contrasts.reshape(len(cepstra), -1), ((2, 0), (0, 0))), (4, 16))[::2, ::8]
    return np.ascontiguousarray(windows.reshape(len(windows) // STEP_FRAMES, -1, 64))


def beside_onnxruntime(inputs: Inputs) -> Rows:
    with np.load(WEIGHTS) as file:
        weights = {name: array.astype(np.float32) if array.dtype.kind == "f" else array for name, array in file.items()}
    cepstra, ripples = Mfcc().push_with_ripple(inputs.speech[: 60 * SAMPLE_RATE])
    patches, tables, graph = _patches(cepstra), encoder.tables(weights), _Graph(weights)
    steps = list(zip(np.split(cepstra, len(patches)), np.split(ripples, len(patches)), strict=True))
    expected, kernel = encoder.Encoder(tables).push(cepstra, ripples)[0][:, :SAID_DIMENSIONS], encoder.Encoder(tables)
    ours = cpu(lambda: [kernel.push(*step) for step in steps], 5) / len(steps)
    yield "Harken's kernel, for a step of 80 ms", f"{1e6 * ours:.0f} µs"
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(graph.model, floats := Path(folder, "floats.onnx"))
        quantize_dynamic(floats, in_bytes := Path(folder, "bytes.onnx"), per_channel=True, reduce_range=True)
        sessions = {"floats": floats, "bytes": in_bytes}
        for name, session in ((name, onnxruntime.InferenceSession(path, options)) for name, path in sessions.items()):

            def run(session: Any = session) -> Floats:
                past, frames = list(graph.past.values()), []
                for of_step, (_, ripple) in zip(patches, steps, strict=True):
                    given = dict(zip(graph.past, past, strict=True), patches=of_step, ripples=ripple)
                    *past, out = session.run(None, given)
                    frames.append(out)
                return np.concatenate(frames)[:, :SAID_DIMENSIONS]

            theirs, found = cpu(run) / len(steps), run()
            cosines = (found * expected).sum(axis=1) / np.linalg.norm(found, axis=1) / np.linalg.norm(expected, axis=1)
            figures = f"{1e6 * theirs:.0f} µs, {theirs / ours:.1f} times as long"
            yield f"onnxruntime, in {name}", f"{figures}; a mean cosine of {cosines.mean():.4f} with Harken's frames"

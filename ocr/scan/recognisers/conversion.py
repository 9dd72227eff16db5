"""Convert Tesseract's and PP-OCR's models to the ONNX graphs that are run, once for each."""

import copy
import io
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from ocr.scan.recognisers.traineddata import LanguageFile, Layer


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(
        self, operator: str, *inputs: str | np.ndarray, output: int = 0, **settings: Any
    ) -> str:
        """Append a node, whose inputs are names or constants, and name one of its outputs."""
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        outputs = [""] * output + [f"node{len(self.nodes)}"]
        self.nodes.append(helper.make_node(operator, names, outputs, **settings))
        return outputs[-1]

    def _constant(self, value: np.ndarray) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name


def tesseract_graph(path: Path) -> bytes:
    """From a line (1, 1, height, width) to probabilities (width / 3, 1, classes)."""
    source, _, features, _, down_columns, *along_line, classes = LanguageFile(path).layers
    graph = Graph()
    weights = features.matrices[0].real()
    kernels = weights[:, :-1].reshape(-1, 1, 3, 3).swapaxes(2, 3)
    x = graph.add("Conv", "line", kernels, weights[:, -1], pads=[1, 1, 1, 1])
    # Pooling before tanh gives the same values for a ninth of the work.
    x = graph.add("Tanh", graph.add("MaxPool", x, kernel_shape=[3, 3], strides=[3, 3]))
    x = graph.add("Transpose", graph.add("Squeeze", x, np.array([0])), perm=[1, 2, 0])
    x = graph.add("Transpose", _lstm(graph, x, down_columns, only_last=True), perm=[1, 0, 2])
    for layer in along_line:
        x = graph.add("Squeeze", _lstm(graph, x, layer), np.array([1]))
    weights = classes.matrices[0].real()
    x = graph.add("Add", graph.add("MatMul", x, weights[:, :-1].T), weights[:, -1])
    x = graph.add("Softmax", x)

    line = helper.make_tensor_value_info("line", TensorProto.FLOAT, [1, 1, source.inputs, "width"])
    result = helper.make_tensor_value_info(x, TensorProto.FLOAT, ["steps", 1, classes.outputs])
    body = helper.make_graph(graph.nodes, "line reader", [line], [result], graph.constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(body, opset_imports=versions, ir_version=9).SerializeToString()


def _lstm(graph: Graph, x: str, layer: Layer, only_last: bool = False) -> str:
    """Add an LSTM layer. Its 8-bit weights are used unchanged, so nothing is rounded twice."""
    cell, input_gate, forget_gate, output_gate = layer.matrices
    gates = input_gate, output_gate, forget_gate, cell
    values = np.concatenate([gate.values for gate in gates]).T[None]
    scales = np.concatenate([gate.scales for gate in gates])[None]
    bias = np.hstack([values[:, -1] * scales, np.zeros_like(scales)])
    weights = values[:, : layer.inputs], values[:, layer.inputs : -1]
    quantisation = scales, np.zeros(scales.shape, np.int8)
    unused = "", "", "", ""  # lengths, two initial states, peepholes
    return graph.add(
        "DynamicQuantizeLSTM",
        *(x, *weights, bias, *unused, *quantisation, *quantisation),
        output=int(only_last),
        domain="com.microsoft",
        hidden_size=layer.outputs,
        direction="reverse" if layer.backwards else "forward",
    )


def paddle_body(path: Path) -> bytes:
    """The recogniser without its last layer, most of whose 18,000 classes a page never needs."""
    model = _simplified(path)
    last = _last_matmul(model)
    features = model.graph.node[last].input[0]
    del model.graph.node[last:]
    del model.graph.output[:], model.graph.value_info[:]
    model.graph.output.append(helper.make_tensor_value_info(features, TensorProto.FLOAT, None))
    _quantise_pointwise(model)
    used = {name for node in model.graph.node for name in node.input}
    constants = [item for item in model.graph.initializer if item.name in used]
    del model.graph.initializer[:]
    model.graph.initializer.extend(constants)
    return model.SerializeToString()


def _simplified(path: Path) -> onnx.ModelProto:
    """The model with constants folded, which also moves each convolution's bias into its node."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    with tempfile.TemporaryDirectory() as scratch:
        options.optimized_model_filepath = str(Path(scratch, path.name))
        onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        return onnx.load(options.optimized_model_filepath)


def _quantise_pointwise(model: onnx.ModelProto) -> None:
    """Turn the wide 1x1 convolutions, which are most of the work, into 8-bit matrix products.

    Their inputs are quantised dynamically, since one fixed scale ruins the accuracy.
    """
    constants = {item.name: item for item in model.graph.initializer}
    graph = Graph()
    for node in model.graph.node:
        shape = list(constants[node.input[1]].dims) if node.op_type == "Conv" else []
        if shape[2:] != [1, 1] or not 96 <= min(shape[:2]) >= max(shape[:2]) / 2:
            graph.nodes.append(node)
            continue
        weights = numpy_helper.to_array(constants[node.input[1]])[:, :, 0, 0].T
        scales = np.maximum(np.abs(weights).max(axis=0), 1e-9) / 127
        x = graph.add("Transpose", node.input[0], perm=[0, 2, 3, 1])
        values = np.rint(weights / scales).astype(np.int8)
        inputs = x, values, scales, "", *node.input[2:]
        x = graph.add("DynamicQuantizeMatMul", *inputs, domain="com.microsoft")
        graph.nodes.append(helper.make_node("Transpose", [x], node.output, perm=[0, 3, 1, 2]))
    nodes = [copy.copy(node) for node in graph.nodes]
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    model.graph.initializer.extend(graph.constants)


def paddle_head(path: Path) -> bytes:
    """The recogniser's last layer as a table of each class's character, weights and bias."""
    model = onnx.load(path)
    product, addition = model.graph.node[_last_matmul(model) :][:2]
    constants = {item.name: item for item in model.graph.initializer}
    weights = numpy_helper.to_array(constants[product.input[1]]).T
    listed = next(item.value for item in model.metadata_props if item.key == "character")
    columns = [("character", "U2"), ("weights", "f4", weights.shape[1]), ("bias", "f4")]
    table = np.empty(len(weights), columns)
    table["character"] = ["", *listed.removesuffix("\n").split("\n"), " "]
    table["weights"] = weights
    table["bias"] = numpy_helper.to_array(constants[addition.input[1]])
    buffer = io.BytesIO()
    np.save(buffer, table)
    return buffer.getvalue()


def _last_matmul(model: onnx.ModelProto) -> int:
    return max(index for index, node in enumerate(model.graph.node) if node.op_type == "MatMul")

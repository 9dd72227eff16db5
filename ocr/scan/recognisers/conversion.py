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

from ocr.scan.recognisers.rewriting import drop_unused, rewrite_detector_head, rewrite_stem
from ocr.scan.recognisers.traineddata import LanguageFile, Layer, Weights

MICROSOFT = "com.microsoft"  # the domain of ONNX Runtime's own operators
# Tesseract's activations lie between -1 and 1, and it rounds them to 8 bits in the same way.
ACTIVATION_SCALE, ACTIVATION_ZERO = np.array(1 / 127, np.float32), np.array(128, np.uint8)

Inputs = list[str | np.ndarray]


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._names: dict[bytes, str] = {}

    def add(self, operator: str, *inputs: str | np.ndarray, **settings: Any) -> str:
        """Append a node, whose inputs are names or constants, and name its output."""
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **settings))
        return output

    def serialised(self, inputs: list[onnx.ValueInfoProto], output: str) -> bytes:
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        body = helper.make_graph(self.nodes, "network", inputs, [result], self.constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
        return helper.make_model(body, opset_imports=versions, ir_version=9).SerializeToString()

    def _constant(self, value: np.ndarray) -> str:
        """The name of a constant. Equal ones are stored once."""
        tensor = numpy_helper.from_array(value)
        if (key := tensor.SerializeToString()) not in self._names:
            self._names[key] = tensor.name = f"constant{len(self.constants)}"
            self.constants.append(tensor)
        return self._names[key]


def tesseract_columns(path: Path) -> bytes:
    """The first half of the network: from a line (1, 1, height, width) to (width / 3, features)."""
    source, _, convolution, _, down_columns, *_ = LanguageFile(path).layers
    graph = Graph()
    weights = convolution.matrices[0].real()
    kernels = weights[:, :-1].reshape(-1, 1, 3, 3).swapaxes(2, 3)
    x = graph.add("Conv", "line", kernels, weights[:, -1], pads=[1, 1, 1, 1])
    # Pooling before tanh gives the same values for a ninth of the work.
    x = graph.add("MaxPool", x, kernel_shape=[3, 3], strides=[3, 3])
    x = graph.add("Transpose", x, perm=[0, 2, 3, 1])
    x = _quantised(graph, graph.add("Tanh", graph.add("Squeeze", x, np.array([0]))))
    rows = [graph.add("Gather", x, np.array(row)) for row in range(source.inputs // 3)]
    line = helper.make_tensor_value_info("line", TensorProto.FLOAT, [1, 1, source.inputs, "width"])
    return graph.serialised([line], _unrolled_lstm(graph, rows, down_columns))


def tesseract_sequence(path: Path) -> bytes:
    """The second half: from (steps, lines, features) to probabilities (steps, lines, classes)."""
    _, _, _, _, _, *along_line, classes = LanguageFile(path).layers
    graph, x = Graph(), "features"
    for layer in along_line:
        x = graph.add("Squeeze", _lstm(graph, x, "lengths", layer), np.array([1]))
    weights = classes.matrices[0].real()
    x = graph.add("Add", graph.add("MatMul", x, weights[:, :-1].T), weights[:, -1])
    shape = "steps", "lines", along_line[0].inputs
    features = helper.make_tensor_value_info("features", TensorProto.FLOAT, shape)
    lengths = helper.make_tensor_value_info("lengths", TensorProto.INT32, ["lines"])
    return graph.serialised([features, lengths], graph.add("Softmax", x))


def quantised_weights(real: np.ndarray) -> Weights:
    """8-bit weights, scaled so that no two neighbours in a row add up to more than 128.

    A processor without VNNI adds two neighbouring products in 16 bits, which must not overflow.
    """
    largest = np.abs(np.hstack([real, real[:, 1:] + real[:, :-1]])).max(axis=1)
    scales = np.maximum(largest, 1e-9) / 127
    return Weights(np.rint(real / scales[:, None]).astype(np.int8), scales)


def _quantised(graph: Graph, x: str) -> str:
    return graph.add("QuantizeLinear", x, ACTIVATION_SCALE, ACTIVATION_ZERO)


def _unrolled_lstm(graph: Graph, steps: list[str], layer: Layer) -> str:
    """Add an LSTM layer as plain operations, and name its last output.

    For few steps of a large batch, these take two thirds of the time of the LSTM operator.
    """

    def gate(x: str, width: int, weights: Weights, activation: str) -> str:
        matrix = quantised_weights(weights.real()[:, :width])
        quantisation: Inputs = [ACTIVATION_SCALE, matrix.scales, ACTIVATION_ZERO, ""]
        inputs: Inputs = [x, matrix.values.T, *quantisation, weights.real()[:, -1]]
        return graph.add(activation, graph.add("MatMulIntegerToFloat", *inputs, domain=MICROSOFT))

    cell, input_gate, forget_gate, output_gate = layer.matrices
    state = output = ""  # both start at zero, so the first step leaves their terms out
    for x in steps:
        width = layer.inputs + bool(output) * layer.outputs
        x = graph.add("Concat", x, _quantised(graph, output), axis=1) if output else x
        new = graph.add("Mul", gate(x, width, cell, "Tanh"), gate(x, width, input_gate, "Sigmoid"))
        if state:
            kept = graph.add("Mul", state, gate(x, width, forget_gate, "Sigmoid"))
            new = graph.add("Add", kept, new)
        state = new
        output = graph.add("Mul", graph.add("Tanh", state), gate(x, width, output_gate, "Sigmoid"))
    return output


def _lstm(graph: Graph, x: str, lengths: str, layer: Layer) -> str:
    """Add an LSTM layer with 8-bit weights, and name its output."""
    cell, input_gate, forget_gate, output_gate = layer.matrices
    real = np.concatenate([gate.real() for gate in (input_gate, output_gate, forget_gate, cell)])
    bias = np.hstack([real[:, -1], np.zeros_like(real[:, -1])])[None]
    parts = [quantised_weights(part) for part in np.hsplit(real[:, :-1], [layer.inputs])]
    weights = [part.values.T[None] for part in parts]
    zeros = np.zeros((1, len(real)), np.int8)
    quantisation = parts[0].scales[None], zeros, parts[1].scales[None], zeros
    unused = "", "", ""  # two initial states, and peepholes
    inputs: Inputs = [x, *weights, bias, lengths, *unused, *quantisation]
    return graph.add(
        "DynamicQuantizeLSTM",
        *inputs,
        domain=MICROSOFT,
        hidden_size=layer.outputs,
        direction="reverse" if layer.backwards else "forward",
    )


def paddle_body(path: Path) -> bytes:
    """The recogniser without its last layer, most of whose 18,000 classes a page never needs."""
    model = _simplified(path)
    last = _last_matmul(model)
    features = model.graph.node[last].input[0]
    del model.graph.node[last:]
    del model.graph.output[:]
    model.graph.output.append(helper.make_tensor_value_info(features, TensorProto.FLOAT, None))
    _quantise_pointwise(model)
    rewrite_stem(model.graph)
    drop_unused(model.graph)
    return model.SerializeToString()


def paddle_detector(path: Path) -> bytes:
    """The detector with its constants folded, which then loads in a quarter of the time."""
    model = _simplified(path)
    rewrite_stem(model.graph)
    rewrite_detector_head(model.graph)
    drop_unused(model.graph)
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
        weights = quantised_weights(numpy_helper.to_array(constants[node.input[1]])[:, :, 0, 0])
        x = graph.add("Transpose", node.input[0], perm=[0, 2, 3, 1])
        inputs: Inputs = [x, weights.values.T, weights.scales, "", *node.input[2:]]
        x = graph.add("DynamicQuantizeMatMul", *inputs, domain=MICROSOFT)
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

"""Rewrite parts of PP-OCR's graphs as equal ones that ONNX Runtime runs faster.

It keeps convolutions in a layout of 16 channels at a time. Each operator that lacks this layout
costs two copies of its tensor, which is most of the time in the layers of high resolution.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper

BLOCK = 16  # channels
STEM = ["Conv", "Relu", "MaxPool", "Conv", "Relu", "Conv", "Relu", "Concat", "Conv"]
HEAD = ["ConvTranspose", "Add", "Relu", "ConvTranspose", "Add", "Sigmoid"]


def rewrite_stem(graph: onnx.GraphProto) -> None:
    """Take one grey channel, fill every layer to whole blocks, and drop the concatenation."""
    first, _, _, narrow, _, wide, _, concatenation, last = _expected(graph.node[: len(STEM)], STEM)
    graph.input[0].type.tensor_type.shape.dim[1].dim_value = 1
    weights, bias = _constants(graph, first)
    _set(graph, first, _filled(weights.sum(axis=1, keepdims=True), 0), _filled(bias, 0))
    for node in narrow, wide:
        weights, bias = _constants(graph, node)
        _set(graph, node, _filled(weights, 0, 1), _filled(bias, 0))
    weights, bias = _constants(graph, last)
    halves = [onnx.NodeProto(), onnx.NodeProto()]
    for index, (half, part) in enumerate(zip(halves, np.split(weights, 2, axis=1), strict=True)):
        half.CopyFrom(last)
        half.name = half.output[0] = f"stem{index}"
        half.input[0] = concatenation.input[index]
        _set(graph, half, _filled(part, 1), bias / 2)
    total = helper.make_node("Add", [half.output[0] for half in halves], last.output)
    del graph.node[len(STEM) - 2 : len(STEM)]
    for node in total, *halves:
        graph.node.insert(len(STEM) - 2, node)


def rewrite_detector_head(graph: onnx.GraphProto) -> None:
    """Replace two transposed convolutions by pointwise ones, and enlarge only their result."""
    first, first_bias, _, second, second_bias, end = _expected(graph.node[-len(HEAD) :], HEAD)
    (outer,), (outer_bias,), (inner,), (inner_bias,) = (
        _constants(graph, node) for node in (first, first_bias, second, second_bias)
    )
    # Channels run over the four pixels of the first enlargement, then the sixteen of both.
    widening = outer.transpose(2, 3, 1, 0).reshape(-1, len(outer))
    same = np.eye(2, dtype=inner.dtype)
    narrowing = np.einsum("ya,xb,cij->yixjabc", same, same, inner[:, 0]).reshape(16, -1)
    nodes = [
        helper.make_node("Conv", [first.input[0], "", ""], ["head0"]),
        helper.make_node("Relu", ["head0"], ["head1"]),
        helper.make_node("Conv", ["head1", "", ""], ["head2"]),
        helper.make_node("Sigmoid", ["head2"], ["head3"]),
        helper.make_node("DepthToSpace", ["head3"], end.output, blocksize=4),
    ]
    _set(graph, nodes[0], widening[:, :, None, None], np.tile(outer_bias.ravel(), 4))
    _set(graph, nodes[2], narrowing[:, :, None, None], np.tile(inner_bias.ravel(), 16))
    del graph.node[-len(HEAD) :]
    graph.node.extend(nodes)


def drop_unused(graph: onnx.GraphProto) -> None:
    """Drop the constants that no node takes, and the recorded shapes, which are out of date."""
    used = {name for node in graph.node for name in node.input}
    constants = [item for item in graph.initializer if item.name in used]
    del graph.initializer[:], graph.value_info[:]
    graph.initializer.extend(constants)


def _expected(nodes: list[onnx.NodeProto], operators: list[str]) -> list[onnx.NodeProto]:
    if [node.op_type for node in nodes] != operators:
        raise ValueError("The installed rapidocr package has other models than docflow needs.")
    return nodes


def _constants(graph: onnx.GraphProto, node: onnx.NodeProto) -> list[np.ndarray]:
    known = {item.name: item for item in graph.initializer}
    return [numpy_helper.to_array(known[name]) for name in node.input[1:]]


def _set(graph: onnx.GraphProto, node: onnx.NodeProto, *constants: np.ndarray) -> None:
    """Give a convolution other weights and another bias."""
    for place, values in enumerate(constants, 1):
        node.input[place] = name = f"{node.output[0]}.constant{place}"
        graph.initializer.append(numpy_helper.from_array(np.ascontiguousarray(values), name))


def _filled(values: np.ndarray, *axes: int) -> np.ndarray:
    """Append zeros along these axes, up to a whole number of blocks."""
    widths = [(0, -size % BLOCK * (axis in axes)) for axis, size in enumerate(values.shape)]
    return np.pad(values, widths)

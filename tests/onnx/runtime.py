"""Checks ONNX models with onnx.checker and runs them in ONNX Runtime: runtime.py WIDTH HEIGHT FOLDER.

Each model of the folder gets the inputs that the interpreter gives a shader. Standard output is a JSON object with
each model's outputs, top row first, and the ops that it uses.
"""

import json
import re
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

TIME = 7.25
SIDE = 64


def uniform(name, width, height):
    known = {
        "resolution": [width, height, 1],
        "time": [TIME],
        "channeltime": [TIME],
        "timedelta": [0.0625],
        "framerate": [16],
        "frame": [116],
        "mouse": [27, 20, 25, 17],
        "date": [2020, 1, 2, 3600],
        "samplerate": [44100],
        "channelresolution": [SIDE, SIDE, 1],
    }
    stem, *path = name.lower().split("_")
    lanes = known[stem.removeprefix("i")]
    return lanes["xyzw".index(path[-1])] if len(lanes) > 1 else lanes[0]


def pattern(name, layers, rows):
    """The interpreter's texture."""
    channel = int((re.findall(r"\d", name) or [0])[0])
    layers = layers if isinstance(layers, int) else SIDE if layers.endswith("depth") else 4
    z, colour, y, x = np.ogrid[:layers, :4, : rows if isinstance(rows, int) else SIDE, :SIDE]
    step = ((1 + colour) * x + (2 + channel) * y + 3 * z) % SIDE
    return np.floor(127.5 + 127 * np.sin(2 * np.pi * step / SIDE + colour + channel)) / 255


def picture_inputs(inputs, width, height):
    x, y = np.meshgrid(np.arange(width) + 0.5, height - 0.5 - np.arange(height))
    given = {"x": x, "y": y}
    for it in inputs[2:]:
        is_texture = len(it.shape) == 4
        given[it.name] = pattern(it.name, it.shape[0], it.shape[2]) if is_texture else [[uniform(it.name, width, height)]]
    return given


def run_network(session, width, height):
    """One pixel at a time would hide mistakes about the batch, so a network gets all that its shape allows."""
    (only,) = session.get_inputs()
    x, y = np.meshgrid((np.arange(width) + 0.5) / width, (height - 0.5 - np.arange(height)) / height)
    is_image = len(only.shape) == 4
    count = only.shape[1 if is_image else -1]
    features = np.float32(np.stack([x, y, np.full_like(x, TIME), *[0 * x] * count][:count], axis=-1))
    if is_image:
        (output,) = session.run(None, {only.name: features.transpose(2, 0, 1)[None]})
        output = output[0].transpose(1, 2, 0)
    else:
        batches = features.reshape(-1, 1, count) if only.shape[0] == 1 else [features.reshape(-1, count)]
        shaped = [batch.reshape(-1, *[1] * (len(only.shape) - 2), count) for batch in batches]
        output = np.concatenate([session.run(None, {only.name: batch})[0] for batch in shaped])
    output = output.reshape(height, width, -1)[..., :4]
    padding = np.broadcast_to([0, 0, 0, 1][output.shape[2] :], (height, width, 4 - output.shape[2]))
    return np.concatenate([output, padding], axis=2)


def run(path, width, height):
    onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    if session.get_outputs()[0].name != "color":
        return run_network(session, width, height)
    inputs = picture_inputs(session.get_inputs(), width, height)
    return session.run(None, {name: np.float32(value) for name, value in inputs.items()})[0]


def op_types(nodes):
    for node in nodes:
        yield node.op_type
        for attribute in node.attribute:
            yield from op_types(attribute.g.node)


def describe(path, width, height):
    model = onnx.load(path, load_external_data=False)
    ops = {op for holder in [model.graph, *model.functions] for op in op_types(holder.node)}
    try:
        pixels = np.nan_to_num(run(path, width, height), nan=1e30)
    except Exception as error:
        raise SystemExit(f"{path.name}: {error}") from error
    return {"pixels": pixels.ravel().tolist(), "ops": sorted(ops), "nodes": [node.name for node in model.graph.node]}


if __name__ == "__main__":
    size = int(sys.argv[1]), int(sys.argv[2])
    json.dump({path.stem: describe(path, *size) for path in sorted(Path(sys.argv[3]).glob("*.onnx"))}, sys.stdout)

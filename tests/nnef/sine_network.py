"""Saves a 3-16-16-16-1 sine network with Khronos's package: sine_network.py WIDTH HEIGHT TIME FOLDER.

FOLDER gets `sine`, `sine.nnef.tar` and `sine.nnef.tgz`, whose graph loads each tensor with variable(shape, label).
Standard output has the runtime's result for each pixel as JSON, top row first.
"""

import json
import sys
import tarfile
from pathlib import Path

import nnef
import numpy as np

SIZES = [3, 16, 16, 16, 1]
rng = np.random.default_rng(1)
tensors, operations = {}, []


def add(op, name, attribs=None, inputs=None, data=None):
    result, dtype = nnef.Identifier(name), "scalar" if op in ("external", "variable") else None
    tensors[name] = nnef.Tensor(name, "scalar", None, data)
    operations.append(nnef.Operation(op, attribs or {}, inputs or {}, {"output": result}, dtype))
    return result


def variable(label, shape, scale):
    data = rng.uniform(-scale, scale, shape).astype(np.float32)
    return add("variable", label.replace("/", "_"), {"shape": shape, "label": label}, data=data)


def save(folder):
    value = add("external", "point", {"shape": [1, SIZES[0]]})
    for layer, (width, height) in enumerate(zip(SIZES, SIZES[1:])):
        weights = variable(f"layer{layer}/weights", [height, width], (6 / width) ** 0.5)
        bias = variable(f"layer{layer}/bias", [1, height], 1)
        value = add("linear", f"sum{layer}", inputs={"input": value, "filter": weights, "bias": bias})
        if height > 1:
            value = add("sin", f"hidden{layer}", inputs={"x": value})
    nnef.save_graph(nnef.Graph("field", tensors, operations, ["point"], [value]), str(folder / "sine"))
    for name, mode, root in [("sine.nnef.tar", "w", "."), ("sine.nnef.tgz", "w:gz", "sine")]:
        with tarfile.open(folder / name, mode) as archive:
            archive.add(folder / "sine", root)


width, height, time, folder = int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]), Path(sys.argv[4])
save(folder)
with nnef.Session(str(folder / "sine"), lowered=[]) as session:
    points = [[(x + 0.5) / width, (y + 0.5) / height, time] for y in reversed(range(height)) for x in range(width)]
    print(json.dumps([session(np.float32([point]))[0].item() for point in points]))

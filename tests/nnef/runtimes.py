"""Runs an NNEF graph in a real runtime: runtimes.py khronos|tract PATH.

Standard input is a JSON object with the items of each input; one item fills it. Standard output has the items of all
outputs, one a line.
"""

import json
import re
import sys
import tarfile
from pathlib import Path

import numpy as np


def graph_text(path):
    if path.is_dir():
        return (path / "graph.nnef").read_text()
    with tarfile.open(path) as archive:
        return archive.extractfile("graph.nnef").read().decode()


def input_shapes(text):
    """Each input's shape, in the order in which the graph takes them."""
    names = re.search(r"^\s*graph \w+\s*\((.*?)\)", text, re.MULTILINE)[1].replace(" ", "").split(",")
    return {name: json.loads(re.search(rf"\b{name} = external.*?(\[.*?\])", text)[1]) for name in names}


def khronos(path, text, inputs):
    import nnef

    # The runtime has no kernels for these; the parser expands them if it is asked to.
    compound = ["clamp", "prelu", "softabs", "moments", "copy_n", "add_n"]
    compound += [f"{kind}_normalization" for kind in ("l1", "l2", "batch")]
    with nnef.Session(str(path), lowered=re.findall(r"^fragment (\w+)", text, re.MULTILINE) + compound) as session:
        return [np.array(output) for output in session(*inputs)]


def tract(path, _text, inputs):
    import tract

    return [output.to_numpy() for output in tract.nnef().load(path).into_runnable().run(inputs)]


def run(runtime, path, items):
    text = graph_text(path)
    inputs = [np.resize(np.float32(items[name]), shape) for name, shape in input_shapes(text).items()]
    outputs = {"khronos": khronos, "tract": tract}[runtime](path, text, inputs)
    return np.concatenate([np.float32(output).ravel() for output in outputs])


if __name__ == "__main__":
    print(*run(sys.argv[1], Path(sys.argv[2]), json.load(sys.stdin)), sep="\n")

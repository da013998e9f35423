"""Converts an NNEF graph with Khronos's converter, and checks the ONNX model that it gives: convert.py FOLDER."""

import pathlib
import re
import subprocess
import sys

import onnx

folder = pathlib.Path(sys.argv[1])
model = folder / "converted.onnx"
# The converter expands only the fragments that it is told to.
fragments = re.findall(r"^fragment (\w+)", (folder / "graph.nnef").read_text(), re.MULTILINE)
options = ["--input-format", "nnef", "--output-format", "onnx", "--input-model", folder, "--output-model", model]
decompose = ["--decompose", "log2", "rsqrt", *fragments]
subprocess.run([sys.executable, "-m", "nnef_tools.convert", *options, *decompose], check=True)
onnx.checker.check_model(model)

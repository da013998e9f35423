"""Converts an NNEF graph with Khronos's converter, and checks the ONNX model that it gives: convert.py FOLDER."""

import subprocess
import sys

import onnx

folder = sys.argv[1]
model = f"{folder}/converted.onnx"
formats = ["--input-format", "nnef", "--output-format", "onnx"]
subprocess.run([sys.executable, "-m", "nnef_tools.convert", *formats, "--input-model", folder, "--output-model", model], check=True)
onnx.checker.check_model(model)

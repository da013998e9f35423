#!/usr/bin/env python3
"""Trains the gallery's sine network on a lit sphere, and prints it as NNEF. Needs NumPy."""

import sys

import numpy as np

SIZES = [3, 24, 24, 3]
STEPS = 20000
BATCH = 512
rng = np.random.default_rng(1)


def picture(points):
    """The colour at (x, y, time) of a sphere under a light that circles it every 2 pi seconds."""
    x, y, time = (points[:, 0] - 0.5) * 16 / 9, points[:, 1] - 0.5, points[:, 2]
    normal = np.stack([x, y, np.sqrt(np.maximum(0.36**2 - x * x - y * y, 0))], axis=1) / 0.36
    light = np.stack([0.8 * np.cos(time), 0.8 * np.sin(time), np.full_like(time, 0.6)], axis=1)
    lit = np.clip((normal * light).sum(axis=1), 0, 1)[:, None]
    sphere = [0.12, 0.04, 0.2] + lit * [0.85, 0.42, 0.05] + lit**8 * [0.0, 0.4, 0.5]
    sky = [0.03, 0.06, 0.14] + points[:, 1:2] * [0.04, 0.2, 0.26]
    inside = np.clip((0.36 - np.hypot(x, y)) / 0.03 + 0.5, 0, 1)[:, None]
    return sky + (sphere - sky) * inside


def sample(count):
    return rng.random((count, 3)) * [1, 1, 2 * np.pi]


def forward(layers, points):
    """The input of each layer and its sum before the sine. The last sum is the colour."""
    inputs, sums = [], []
    for weights, bias in layers:
        inputs.append(np.sin(sums[-1]) if sums else points)
        sums.append(inputs[-1] @ weights.T + bias)
    return inputs, sums


def gradients(layers, points):
    inputs, sums = forward(layers, points)
    error, result = (sums[-1] - picture(points)) / len(points), []
    for at in reversed(range(len(layers))):
        result = [error.T @ inputs[at], error.sum(axis=0, keepdims=True)] + result
        if at:
            error = error @ layers[at][0] * np.cos(sums[at - 1])
    # Time keeps whole frequencies, so the animation loops however long it runs.
    result[0][:, 2] = 0
    return result


def train():
    layers = [(rng.uniform(-1, 1, (m, n)) / n**0.5, rng.uniform(-1, 1, (1, m))) for n, m in zip(SIZES, SIZES[1:])]
    layers[0][0][:, :2] *= 14
    layers[0][0][:, 2] = rng.choice([0, 0, 1], SIZES[1])
    parameters = [array for layer in layers for array in layer]
    moments = [np.zeros((2, *array.shape)) for array in parameters]
    for step in range(1, STEPS + 1):
        rate = 0.005 * (1 + np.cos(np.pi * step / STEPS))
        for array, (mean, square), slope in zip(parameters, moments, gradients(layers, sample(BATCH))):
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope * slope - square)
            array -= rate * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    return [(weights.round(4), bias.round(4)) for weights, bias in layers]


def constant(name, array):
    rows = ",\n".join("        " + ", ".join(f"{item:.4f}" for item in row) for row in array)
    return f"    {name} = constant<scalar>(shape = {list(array.shape)}, value = [\n{rows}]);"


def nnef(layers):
    lines = [
        "# A sine network that has learnt a lit sphere: (x, y, time) in, (r, g, b) out.",
        "version 1.0;\nextension KHR_enable_fragment_definitions, KHR_enable_operator_expressions;\n",
        "fragment layer(x: tensor<scalar>, w: tensor<scalar>, b: tensor<scalar>) -> (y: tensor<scalar>)",
        "{\n    y = sin(linear(x, w, b));\n}\n",
        "graph sphere(point) -> (colour)\n{\n    point = external<scalar>(shape = [1, 3]);",
    ]
    source = "point"
    for number, (weights, bias) in enumerate(layers, 1):
        result, op = ("colour", "linear") if number == len(layers) else (f"hidden{number}", "layer")
        lines += ["", constant(f"weights{number}", weights), constant(f"bias{number}", bias)]
        lines.append(f"    {result} = {op}({source}, weights{number}, bias{number});")
        source = result
    return "\n".join(lines + ["}"])


trained = train()
held_out = sample(20000)
print(nnef(trained))
print("RMS error:", np.sqrt(np.mean((forward(trained, held_out)[1][-1] - picture(held_out)) ** 2)), file=sys.stderr)

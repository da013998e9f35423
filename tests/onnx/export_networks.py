"""Made the files in networks/, with PyTorch 2.10: export_networks.py FOLDER. The tests do not run it.

It needs torch and onnxscript. The weights are random, since only the graphs matter.
"""

import sys
from pathlib import Path

import onnx
import torch
from torch import nn

WIDTH = 20


class Sine(nn.Module):
    def __init__(self):
        super().__init__()
        self.hidden = nn.ModuleList([nn.Linear(2, WIDTH), nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)])
        self.last = nn.Linear(WIDTH, 3)

    def forward(self, x):
        for layer in self.hidden:
            x = torch.sin(3.0 * layer(x))
        return 0.5 + self.last(x)


class Encoded(nn.Module):
    """ReLU layers on a positional encoding, which a skip connection brings in again."""

    def __init__(self):
        super().__init__()
        self.register_buffer("bands", 2.0 ** torch.arange(3) * torch.pi)
        self.first = nn.Sequential(nn.Linear(14, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.second = nn.Sequential(nn.Linear(WIDTH + 14, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 3), nn.Sigmoid())

    def forward(self, x):
        angles = (x[..., None] * self.bands).view(x.shape[0], -1)
        encoded = torch.cat([x, angles.sin(), angles.cos()], dim=-1)
        return self.second(torch.cat([self.first(encoded), encoded], dim=-1))


class Gelu(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Linear(3, WIDTH)
        self.block = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, WIDTH))
        self.last = nn.Sequential(nn.GELU(approximate="tanh"), nn.Linear(WIDTH, 4), nn.Softmax(dim=-1))

    def forward(self, x):
        x = self.first(x)
        return self.last(x + self.block(x))


def convolutions():
    layers = [nn.Conv2d(2, WIDTH, 1), nn.SiLU(), nn.BatchNorm2d(WIDTH), nn.Conv2d(WIDTH, WIDTH, 1), nn.PReLU(WIDTH)]
    network = nn.Sequential(*layers, nn.Conv2d(WIDTH, 3, 1), nn.Tanh())
    network(torch.rand(2, 2, 4, 4))
    return network


def export(network, example, path, dynamo, external_data=False):
    free = [0, 2, 3] if example.dim() == 4 else [0]
    if dynamo:
        axes = {"dynamic_shapes": [dict.fromkeys(free, torch.export.Dim.DYNAMIC)], "external_data": external_data}
    else:
        axes = {"dynamic_axes": {"points": {axis: f"axis{axis}" for axis in free}}, "opset_version": 14}
    torch.onnx.export(network.eval(), (example,), path, input_names=["points"], dynamo=dynamo, **axes)
    # The exporter notes the paths of this machine's files in each node.
    model = onnx.load(path, load_external_data=False)
    for node in model.graph.node:
        del node.metadata_props[:]
    path.write_bytes(model.SerializeToString())


if __name__ == "__main__":
    torch.manual_seed(1)
    folder = Path(sys.argv[1])
    export(Sine(), torch.rand(5, 2), folder / "sine.onnx", dynamo=True, external_data=True)
    export(Encoded(), torch.rand(5, 2), folder / "encoded.onnx", dynamo=False)
    export(Gelu(), torch.rand(5, 3), folder / "gelu.onnx", dynamo=True)
    export(Gelu(), torch.rand(5, 3), folder / "gelu-traced.onnx", dynamo=False)
    export(convolutions(), torch.rand(2, 2, 5, 7), folder / "convolutions.onnx", dynamo=True)

"""Writes a small model for each op that is read, a large one, and some that no shader can be: make_networks.py FOLDER."""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper, parser

RANDOM = np.random.default_rng(1)

# Each makes `v`, with so many items a pixel, from `a` and `b`, which have 6, and `m`, which has 2 × 3.
CASES = {
    "units": (6, "p = Neg(a) q = Abs(b) r = Sign(a) s = Floor(b) t = Ceil(a) u = Round(b) v = Sum(p, q, r, s, t, u)"),
    "roots": (6, "e = Exp(a) p = Sqrt(e) q = Log(e) r = Reciprocal(e) s = Pow(e, b) t = Div(a, e) v = Sum(p, q, r, s, t)"),
    "angles": (6, "p = Tan(a) q = Asin(a) r = Acos(b) s = Atan(a) t = Sinh(b) u = Cosh(a) v = Sum(p, q, r, s, t, u)"),
    "areas": (6, "c = Cosh(a) d = Add(c, c) e = Div(b, d) p = Asinh(a) q = Acosh(d) r = Atanh(e) s = Tanh(a) v = Sum(p, q, r, s)"),
    "rectifiers": (6, "p = LeakyRelu<alpha=0.2>(a) q = Elu(b) r = Selu(a) s = Celu<alpha=2.0>(b) t = PRelu(a, six) v = Sum(p, q, r, s, t)"),
    "gates": (6, "p = HardSigmoid(a) q = HardSwish(b) r = Softplus(a) s = Softsign(b) t = Mish(a) u = Erf(b) v = Sum(p, q, r, s, t, u)"),
    "choices": (6, "l = Less(a, b) g = GreaterOrEqual(a, six) n = Not(g) c = And(l, n) p = Where(c, a, b) q = Min(a, b, six) r = Max(a, six) v = Sum(p, q, r)"),
    "comparisons": (6, "l = LessOrEqual(a, six) g = Greater(b, a) s = Sign(a) t = Sign(b) e = Equal(s, t) c = Or(l, g) p = Cast<to=1>(c) q = CastLike(e, a) v = Sub(p, q)"),
    "bits": (6, "k = Constant<value_float=9.0>() s = Mul(a, k) i = Cast<to=6>(s) n = BitwiseNot(i) x = BitwiseXor(i, n) y = Add(x, i) v = Cast<to=1>(y)"),
    "clip": (6, "k = Constant<value_float=0.25>() p = Clip(a, k) q = Clip(b, , k) r = Identity(a) v = Sum(p, q, r)"),
    "softmax": (6, "p = Softmax<axis=1>(m) q = LogSoftmax(m) v = Add(p, q)"),
    "reductions": (2, "x = Constant<value_ints=[-1]>() p = ReduceSum(m, x) q = ReduceMean(m, x) r = ReduceMax(m, x) s = ReduceMin(m, x) t = ReduceL2(m, x) v = Sum(p, q, r, s, t)"),
    "dropped_axis": (3, "x = Constant<value_ints=[1]>() v = ReduceSum<keepdims=0>(m, x)"),
    "products": (4, "t = Transpose<perm=[0, 2, 1]>(m) v = MatMul(m, t)"),
    "vector_product": (1, "p = MatMul(a, six) x = Constant<value_ints=[1]>() v = Unsqueeze(p, x)"),
    "split": (6, "l = Constant<value_ints=[2, 4]>() p, q = Split<axis=1>(a, l) r, s = Split<axis=-1, num_outputs=2>(b) c = Concat<axis=1>(q, p) d = Concat<axis=-1>(s, r) v = Mul(c, d)"),
    "slice": (3, "s = Constant<value_ints=[-1]>() e = Constant<value_ints=[-9223372036854775807]>() k = Constant<value_ints=[-2]>() v = Slice(a, s, e, s, k)"),
    "gather": (6, "z = Constant<value_int=5>() e = Constant<value_int=-1>() i = Range(z, e, e) v = Gather<axis=1>(a, i)"),
    "tile": (12, "r = Constant<value_ints=[1, 1, 2]>() v = Tile(m, r)"),
    "expand": (12, "s = Shape(a) e = Expand(six, s) o = ConstantOfShape<value=float[1] {0.5}>(s) p = Add(o, a) v = Concat<axis=1>(e, p)"),
    "squeeze": (6, "x = Constant<value_ints=[1]>() u = Unsqueeze(a, x) v = Squeeze(u, x)"),
}

REFUSED = {
    "unknown": (6, "v = Hardmax(a)"),
    "across": (6, "x = Constant<value_ints=[0]>() s = ReduceMean(a, x) v = Sub(a, s)"),
    "sized": (6, "s = Shape<end=1>(a) n = Cast<to=1>(s) v = Div(a, n)"),
}


def weights(name, *shape):
    return numpy_helper.from_array(np.float32(RANDOM.normal(size=shape) / np.sqrt(shape[0])), name)


def model(body, initializers):
    made = parser.parse_model(f'<ir_version: 9, opset_import: ["" : 18]> net (float[N, 2] xy) => (float[N, 4] shown) {{ {body} }}')
    made.graph.initializer.extend(initializers)
    return made


def small(count, body):
    start = "h = Gemm(xy, wa) a = Sin(h) j = MatMul(a, wb) b = Cos(j) form = Constant<value_ints=[0, 2, -1]>() m = Reshape(a, form)"
    tensors = [weights("wa", 2, 6), weights("wb", 6, 6), weights("six", 6), weights("last", count, 4)]
    return model(f"{start} {body} flat = Flatten(v) shown = Gemm<alpha=0.5>(flat, last)", tensors)


def large():
    """Three hidden layers of 256."""
    body = "g0 = Gemm(xy, w0, b0) h0 = Sin(g0) g1 = Gemm(h0, w1, b1) h1 = Relu(g1) g2 = Gemm<transB=1>(h1, w2, b2) h2 = Sin(g2) shown = Gemm(h2, w3, b3)"
    shapes = [(2, 256), (256, 256), (256, 256), (256, 4)]
    return model(body, [it for n, shape in enumerate(shapes) for it in (weights(f"w{n}", *shape), weights(f"b{n}", shape[1]))])


def spatial():
    image = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 2, "H", "W"]) for name in ("xy", "shown")]
    node = helper.make_node("Conv", ["xy", "filter"], ["shown"], name="blur", pads=[1, 1, 1, 1])
    return helper.make_model(helper.make_graph([node], "net", image[:1], image[1:], [weights("filter", 2, 2, 3, 3)]))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    (folder / "refused").mkdir()
    models = {name: small(*case) for name, case in CASES.items()} | {"large": large()}
    models |= {f"refused/{name}": small(*case) for name, case in REFUSED.items()} | {"refused/spatial": spatial()}
    for name, made in models.items():
        onnx.save(made, folder / f"{name}.onnx")

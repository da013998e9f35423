// The compiler within a browser's stack.

import { expect, test } from "vitest";
import type { Format, InputFile } from "../../../web/src/client";
import { openBindings } from "../support/bindings";

type Nesting = (depth: number) => string;

const nest =
  (open: string, core: string, close: string): Nesting =>
  (depth) =>
    open.repeat(depth) + core + close.repeat(depth);
const chain =
  (link: (index: number) => string): Nesting =>
  (depth) =>
    Array.from({ length: depth }, (_, index) => link(index)).join("");

const toy =
  (body: Nesting, items: Nesting = () => ""): Nesting =>
  (depth) =>
    `${items(depth)}\nvoid mainImage(out vec4 color, in vec2 pixel) { float x = pixel.x;\n${body(depth)};\ncolor = vec4(x); }`;
const wgsl =
  (body: Nesting, items: Nesting = () => ""): Nesting =>
  (depth) =>
    `${items(depth)}\n@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f { var x = at.x;\n${body(depth)};\nreturn vec4f(x); }`;
const slir =
  (body: Nesting): Nesting =>
  (depth) =>
    `slir 1\nfn @f(%x: f32) -> f32 {\n%v = var(%x)\n${body(depth)}\nreturn load(%v)\n}`;
const nnef =
  (value: Nesting): Nesting =>
  (depth) =>
    `version 1.0;\nextension KHR_enable_operator_expressions;\ngraph net(x) -> (y) {\nx = external(shape = [1, 2]);\ny = ${value(depth)};\n}`;
const assign =
  (value: Nesting): Nesting =>
  (depth) =>
    `x = ${value(depth)}`;

const [SUM, CALLS] = [nest("", "x", " + x"), nest("sin(", "x", ")")];
const IFS = nest("if (x > 0.5) { x = sin(x); ", "", "}");
const ELSE_IFS: Nesting = (depth) => `${chain((index) => `if (x < ${index}.5) { x = sin(x); } else `)(depth)}{}`;
const IR_IFS = slir(nest("if gt(load(%v), 0.5) {\n", "store(%v, sin(%x))\n", "}\n"));

/** The file's name, its text at a depth, and the format that it is turned into before it is read. */
const CASES: [string, Nesting, Format?][] = [
  ["calls.glsl", toy(assign(CALLS))],
  ["operators.glsl", toy(assign(SUM))],
  ["conditionals.glsl", toy(assign(nest("x > 1.0 ? sin(x) : ", "x", "")))],
  ["ifs.glsl", toy(IFS)],
  ["else-ifs.glsl", toy(ELSE_IFS)],
  ["loops.glsl", toy(nest("while (x < 0.0) { x += 1.0; ", "", "}"))],
  ["macros.glsl", toy(assign(nest("F(", "x", ")")), () => "#define F(a) a")],
  [
    "functions.glsl",
    toy(
      (depth) => `x = f${depth}(x)`,
      (depth) =>
        `float f0(float x) { return x; }${chain((index) => `float f${index + 1}(float x) { return sin(f${index}(x)); }`)(depth)}`,
    ),
  ],
  ["calls.wgsl", wgsl(assign(CALLS))],
  ["operators.wgsl", wgsl(assign(SUM))],
  ["ifs.wgsl", wgsl(IFS)],
  ["else-ifs.wgsl", wgsl(ELSE_IFS)],
  [
    "declarations.wgsl",
    wgsl(
      () => "x += c0",
      (depth) => `${chain((index) => `const c${index} = c${index + 1};`)(depth)} const c${depth} = 1.0;`,
    ),
  ],
  ["ifs-as-spirv.wgsl", wgsl(IFS), "spirv"],
  ["calls.slir", slir((depth) => `store(%v, ${nest("sin(", "%x", ")")(depth)})`)],
  ["ifs.slir", IR_IFS],
  ["ifs-as-json.slir", IR_IFS, "json"],
  ["calls.nnef", nnef(nest("tanh(", "x", ")"))],
  ["operators.nnef", nnef(SUM)],
];

/** Some shapes have no limit of their own. This is above every limit that there is. */
const DEEPEST_TRIED = 1500;

/** Runs in the worker. Gives the errors; throws if the stack overflows. */
function errorsOf({ file, through, isThorough }: { file: InputFile; through?: Format; isThorough: boolean }): string[] {
  let input = file;
  if (through) {
    const { fileName, text, bytes, diagnostics } = new shaderlens.Compilation({
      inputs: [file],
      options: { passes: "none" },
    }).output(undefined, through);
    if (!text && !bytes) return diagnostics.map(({ message }) => message);
    input = { name: fileName, text, bytes };
  }
  const compilation = new shaderlens.Compilation({
    inputs: [input],
    options: { passes: isThorough ? "opt" : "none", trace: isThorough },
  });
  const { ok, diagnostics, steps } = compilation.summary();
  for (const step of steps.length > 0 ? [0, steps.length - 1] : []) {
    compilation.diff(0, step);
    compilation.graph(step, {});
    compilation.run(step, { size: [2, 2] });
    for (const format of ["wgsl", "glsl", "spirv", "hlsl", "msl", "json"] as const) compilation.output(step, format);
  }
  compilation.free();
  return ok ? [] : diagnostics.map(({ message }) => message);
}

test.each(CASES)("%s compiles at the deepest nesting that is allowed", async (name, text, through) => {
  const worker = await openBindings();
  const attempt = (depth: number, isThorough = false): Promise<string[]> =>
    worker.evaluate(errorsOf, { file: { name, text: text(depth) }, through, isThorough });
  let [allowed, refused] = [0, DEEPEST_TRIED + 1];
  for (let depth = DEEPEST_TRIED; refused - allowed > 1; depth = (allowed + refused) >> 1) {
    const errors = await attempt(depth);
    if (errors.length > 0) expect(errors[0]).toMatch(/deep|nest|chain of more than/);
    [allowed, refused] = errors.length === 0 ? [depth, refused] : [allowed, depth];
  }
  expect(allowed).toBeGreaterThanOrEqual(60);
  expect(await attempt(allowed, true)).toEqual([]);
});

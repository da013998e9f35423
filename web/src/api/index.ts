// The compiler for browsers, workers and Node.js. It runs on the thread that calls it, and returns plain data.

import * as bindings from "../../wasm/shaderlens.js";
import type {
  Catalog,
  Check,
  Compilation,
  Data,
  FindingKind,
  Format,
  Image,
  InputFile as CompilerFile,
  Inputs,
  Language,
  Options as AllOptions,
  Profile,
  ProjectPass,
  Reflection,
  Run,
  Step,
  Summary,
} from "../../wasm/shaderlens.js";
import { isRefusal } from "../client/crash.js";
import { type Diagnostic, ShaderError, withFileNames } from "./error.js";
import { init, isCrash, withCompiler } from "./instance.js";

export type {
  BindingInfo,
  EntryPointInfo,
  MemberInfo,
  Picture,
  Range,
  Stage,
  Table,
  Verdict,
} from "../../wasm/shaderlens.js";
export type { Catalog, Diagnostic, Format, Image, Language, Profile, ProjectPass, Reflection, Run };
export { init, ShaderError };

/** A buffer, or any view of one, such as the `Uint32Array` of a SPIR-V module. */
export type Bytes = ArrayBufferLike | ArrayBufferView;

export interface InputFile extends Omit<CompilerFile, "bytes"> {
  bytes?: Bytes;
}

/** A shader as text or bytes, a file with its name, or a GLSL vertex and fragment shader. */
export type Source = string | Bytes | InputFile | InputFile[];

export interface Options extends Omit<AllOptions, "trace" | "inProject"> {
  /** What the source can name: includes and tensors. */
  files?: InputFile[];
  /** Gives a file that the source names and `files` lacks, or nothing if there is none at that path. */
  readFile?: (path: string) => Uint8Array | undefined;
  /** Where `readFile` is asked to look, after the folder of the file that names another. */
  includeDirs?: string[];
  /** Whether WGSL and GLSL come with a `sourceMap`. */
  sourceMap?: boolean;
}

export interface Compiled {
  /** The output as text. Empty for SPIR-V and ONNX; for NNEF, the graph without its tensors. */
  text: string;
  /** The output as a file. */
  bytes: Uint8Array<ArrayBuffer>;
  fileName: string;
  /** The language that the source was read as. */
  language: Language;
  warnings: Diagnostic[];
  /** For a network that is too large for literals, what its storage buffer `weights` has to hold. */
  weights?: Uint8Array;
  /** From the output to the sources, as JSON text, if the option `sourceMap` is set. */
  sourceMap?: string;
}

export interface CompiledProject {
  title: string;
  /** In the order in which they are drawn. */
  passes: (Omit<ProjectPass, "files"> & Compiled)[];
  /** What had to be assumed about the wiring. */
  warnings: string[];
}

/** What to run a shader on, beside `size` and `set`. */
export interface RunOptions extends Options {
  /** What every 2D texture holds. */
  image?: Image;
  /** By name: numbers or a pattern as text, or the bytes of the buffer or of a `.npy` file. */
  buffers?: Record<string, Data>;
  /** The workgroups along each axis. */
  dispatch?: [number, number, number];
}

export interface Finding extends Diagnostic {
  kind: FindingKind;
  /** The pixels or invocations in which it matters, from 0 to 1. */
  share: number;
  /** Whether it rests on inputs that were not given. */
  isMadeUp: boolean;
}

export interface TraceStep extends Omit<Step, "remarks"> {
  /** The whole module after this step, as IR text. */
  ir: string;
  remarks: Diagnostic[];
}

export interface PassCheck extends Omit<Check, "instruction"> {
  /** Its index in `trace`; for the output, one past the last. */
  step: number;
  pass: string;
}

const isBytes = (value: unknown): value is Bytes =>
  ArrayBuffer.isView(value) || /ArrayBuffer\]$/.test(Object.prototype.toString.call(value));

/** Anything else is left for the compiler to refuse. */
function withPlainBytes(file: InputFile): CompilerFile {
  const bytes = file?.bytes;
  if (!isBytes(bytes)) return file as CompilerFile;
  const isView = ArrayBuffer.isView(bytes);
  return {
    ...file,
    bytes: isView ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength) : new Uint8Array(bytes),
  };
}

function filesOf(source: Source): InputFile[] {
  if (typeof source === "string") return [{ name: "shader", text: source }];
  return isBytes(source) ? [{ name: "shader", bytes: source }] : [source].flat();
}

function withCompilation<T>(
  source: Source,
  { files = [], readFile, includeDirs = [], pass, ...options }: Options & { trace?: boolean; pass?: ProjectPass },
  use: (compilation: Compilation, summary: Summary) => T,
): Promise<T> {
  // It is for `write`, and no option of the compiler's.
  delete options.sourceMap;
  return withCompiler(() => {
    const inputs = filesOf(source).map(withPlainBytes);
    const request = { inputs, files: files.map(withPlainBytes), readFile, includeDirs, options, pass };
    const compilation = new bindings.Compilation(request);
    try {
      const summary = compilation.summary();
      if (!summary.ok) throw new ShaderError(withFileNames(summary.diagnostics, summary));
      const result = use(compilation, summary);
      compilation.free();
      return result;
    } catch (error) {
      // After a crash it is still borrowed, and goes with the instance.
      if (!isCrash(error)) compilation.free();
      throw error;
    }
  });
}

function write(compilation: Compilation, summary: Summary, format: Format, hasMap = false): Compiled {
  const { text, bytes, fileName, diagnostics } = compilation.output(undefined, format);
  const warnings = withFileNames([...summary.diagnostics, ...diagnostics], summary);
  if (text === undefined && bytes === undefined) throw new ShaderError(warnings);
  const weights = compilation.weights();
  const sourceMap = hasMap && compilation.sourceMap(format);
  return {
    ...(weights && { weights }),
    ...(sourceMap && { sourceMap }),
    text: text ?? "",
    bytes: bytes ?? new TextEncoder().encode(text),
    fileName,
    language: summary.language,
    warnings,
  };
}

/** Compiles to the format `options.to`, WGSL by default. Rejects with a `ShaderError` if the shader is refused. */
export async function compile(source: Source, { to = "wgsl", ...options }: Options = {}): Promise<Compiled> {
  return withCompilation(source, { ...options, to }, (it, summary) => write(it, summary, to, options.sourceMap));
}

/**
 * Compiles each pass of a Shadertoy export, of files that are named after its tabs, or of an ISF filter. A lone
 * shader is a project of one pass. A list of exports gives a project for each.
 */
export async function compileProjects(
  source: Source,
  { to = "wgsl", ...options }: Options = {},
): Promise<CompiledProject[]> {
  const given = filesOf(source).map(withPlainBytes);
  const projects = await withCompiler(() => {
    try {
      return bindings.readProjects(given);
    } catch (error) {
      throw isRefusal(error) ? refusal(error.message) : error;
    }
  });
  const compiled: CompiledProject[] = [];
  for (const { title, passes, files, common, warnings } of projects) {
    const project: CompiledProject = { title, passes: [], warnings };
    for (const pass of passes) {
      const { files: names, ...wiring } = pass;
      const texts = files.filter(([name]) => names.includes(name)).map(([name, text]) => ({ name, text }));
      const forPass = { ...options, to, pass, prelude: [options.prelude, common].filter(Boolean).join("\n") };
      const output = await withCompilation(pass.role ? texts : given, forPass, (it, summary) =>
        write(it, summary, to, options.sourceMap),
      );
      project.passes.push({ ...wiring, ...output });
    }
    compiled.push(project);
  }
  return compiled;
}

/** The entry points, bindings and uniform layout of the WGSL that `compile` gives with the same options. */
export async function reflect(source: Source, options: Omit<Options, "to"> = {}): Promise<Reflection> {
  return JSON.parse((await compile(source, { ...options, to: "reflection" })).text) as Reflection;
}

/** The IR as it was read, and after each pass. With `options.to`, the passes for that format come last. */
export async function trace(source: Source, options: Options = {}): Promise<TraceStep[]> {
  return withCompilation(source, { ...options, trace: true }, (compilation, summary) => {
    let ir = "";
    return summary.steps.map((step, index) => {
      if (index === 0 || step.changed) ir = compilation.output(index, "ir").text ?? "";
      return { ...step, ir, remarks: withFileNames(compilation.remarks(index), summary) };
    });
  });
}

/**
 * For each pass that changed the shader, whether the interpreter finds the same results before and after it.
 * With `options.to`, the last verdict is on the output itself, as the pass `output`.
 */
export async function check(source: Source, options: Options = {}): Promise<PassCheck[]> {
  return withCompilation(source, { ...options, trace: true }, (compilation, { steps, checksOutput }) => {
    const checked = checksOutput ? [...steps, { pass: "output", changed: true }] : steps;
    return checked.flatMap(({ pass, changed }, step) => {
      if (step === 0 || !changed) return [];
      const { verdict, text, details, range } = compilation.check(step);
      return { step, pass, verdict, text, details, ...(range && { range }) };
    });
  });
}

function refusal(message: string): ShaderError {
  return new ShaderError([{ severity: "error", code: "other", message, labels: [], notes: [] }]);
}

function interpret<T>(
  source: Source,
  { image, buffers, dispatch, ...options }: RunOptions & { trace?: boolean },
  job: (compilation: Compilation, inputs: Inputs) => bindings.Attempt<T>,
): Promise<[T, Summary]> {
  const { size, set } = options;
  const inputs = { image, dispatch, ...(size && { size }), ...(set && { set }), ...(buffers && { buffers }) };
  return withCompilation(source, options, (compilation, summary) => {
    const attempt = job(compilation, inputs);
    if ("failed" in attempt) throw refusal(attempt.failed);
    return [attempt.done, summary];
  });
}

/** Interprets the shader: a fragment shader gives a picture of `options.size`, any other a table. */
export async function run(source: Source, options: RunOptions = {}): Promise<Run> {
  return (await interpret(source, options, (compilation, inputs) => compilation.run(undefined, inputs)))[0];
}

/** What makes the shader differ from one GPU to the next. `gaps` says what could not be looked at. */
export async function sanitize(
  source: Source,
  options: RunOptions = {},
): Promise<{ findings: Finding[]; gaps: Diagnostic[] }> {
  const asRead = { ...options, passes: "none", trace: true };
  const [{ findings, gaps }, summary] = await interpret(source, asRead, (compilation, inputs) =>
    compilation.sanitize(inputs),
  );
  return {
    findings: findings.flatMap(({ kind, message, affected, isMadeUp }) => {
      const share = affected.reduce((sum, flag) => sum + flag, 0) / affected.length;
      return withFileNames([message], summary).map((diagnostic) => ({ ...diagnostic, kind, share, isMadeUp }));
    }),
    gaps: withFileNames(gaps, summary),
  };
}

/** The operations that the shader executes after its passes, by line, function, loop, branch and pixel. */
export async function profile(source: Source, options: RunOptions = {}): Promise<Profile> {
  return (await interpret(source, options, (compilation, inputs) => compilation.profile(undefined, inputs)))[0];
}

/** The presets, passes and ops, each with its help. */
export function catalog(): Promise<Catalog> {
  return withCompiler(bindings.catalog);
}

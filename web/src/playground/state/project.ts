// The shader being worked on, and the edits that can be made to it. Every edit gives a new value.

import type { InputFile, Options, Request } from "../../client";
import { type Snapshot, toJson } from "../../share/snapshot";

export type Project = Pick<Snapshot, "request" | "projectPasses" | "title" | "skipped">;

/** Without an extension, the language and the stage come from the content. */
export const UNNAMED = "shader";

/** The texts that are options, by the names that the compiler gives them in messages. */
const OPTION_TEXTS = ["prelude", "rules"] as const;

export function projectOf(text: string, options: Options = {}): Project {
  return { request: { inputs: [{ name: UNNAMED, text }], options } };
}

export function filesOf({ inputs, files = [] }: Request): InputFile[] {
  return [...inputs, ...files];
}

export function isBlank({ request }: Project): boolean {
  const texts = [
    ...filesOf(request).map(({ text }) => text),
    ...OPTION_TEXTS.map((name) => request.options?.[name] ?? ""),
  ];
  return texts.every((text) => text?.trim() === "");
}

/** Whether two projects hold the same, in whatever order their fields were set. */
export function isSameProject(a: Project, b: Project): boolean {
  const content = ({ request: { inputs, files = [], options = {} }, projectPasses }: Project): string => {
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    const named = (list: InputFile[]): unknown[] => list.map(({ name, text, bytes }) => [name, text ?? bytes]);
    const wiring = projectPasses?.map(({ name, feeds }) => [name, feeds.map((feed) => Object.entries(feed).sort())]);
    return toJson([named(inputs), named(files), wiring, given.sort(([one], [other]) => one.localeCompare(other))]);
  };
  return content(a) === content(b);
}

export function isTaken(request: Request, name: string): boolean {
  return [...OPTION_TEXTS, ...filesOf(request).map((file) => file.name)].includes(name);
}

export function withOptions(project: Project, options: Options): Project {
  const { request } = project;
  return { ...project, request: { ...request, options: { ...request.options, ...options } } };
}

function mapFiles(project: Project, change: (file: InputFile) => InputFile | []): Project {
  const { inputs, files = [], options } = project.request;
  return { ...project, request: { inputs: inputs.flatMap(change), files: files.flatMap(change), options } };
}

export function withText(project: Project, name: string, text: string): Project {
  const option = OPTION_TEXTS.find((known) => known === name);
  if (option) return withOptions(project, { [option]: text });
  return mapFiles(project, (file) => (file.name === name ? { name, text } : file));
}

export function renamed(project: Project, from: string, name: string): Project {
  const projectPasses = project.projectPasses?.map((pass) => ({
    ...pass,
    files: pass.files.map((file) => (file === from ? name : file)),
  }));
  return mapFiles({ ...project, projectPasses }, (file) => (file.name === from ? { ...file, name } : file));
}

export function without(project: Project, name: string): Project {
  if (name === "prelude") return withOptions(project, { prelude: undefined });
  const projectPasses = project.projectPasses?.filter(({ files }) => !files.includes(name));
  return mapFiles({ ...project, projectPasses }, (file) => (file.name === name ? [] : file));
}

/** Makes a file the one that is compiled, or the other half of a pair, or else only there to be included. */
export function withCompiled(project: Project, file: InputFile, isCompiled: boolean): Project {
  const { inputs, options } = project.request;
  const kept = inputs.filter((input) => input !== file);
  const chosen = !isCompiled ? kept : kept.length < 2 && arePair(kept[0], file) ? [...kept, file] : [file];
  const files = filesOf(project.request).filter((other) => !chosen.includes(other));
  return { ...project, request: { inputs: chosen, files, options } };
}

function arePair(...files: (InputFile | undefined)[]): boolean {
  const texts = files.map((file) => file?.text ?? "");
  return (
    texts.every((text) => /\bvoid\s+main\s*\(/.test(text)) &&
    texts.filter((text) => text.includes("gl_Position")).length === 1
  );
}

/** Adds files that the inputs can name, in place of any of the same name. */
export function withFiles(project: Project, added: InputFile[]): Project {
  const { request } = project;
  const newer = (file: InputFile): InputFile | undefined => added.find(({ name }) => name === file.name);
  const inputs = request.inputs.map((input) => newer(input) ?? input);
  const kept = (request.files ?? []).filter((file) => !newer(file));
  return {
    ...project,
    request: { ...request, inputs, files: [...kept, ...added.filter((file) => !inputs.includes(file))] },
  };
}

export function withInput(project: Project, input: InputFile): Project {
  return { ...project, request: { ...project.request, inputs: [...project.request.inputs, input] } };
}

/** What a draft is listed as: its title, or else the first words of its text. */
export function titleOf({ title, request }: Project): string {
  const [{ name, text = "" } = { name: UNNAMED }] = request.inputs;
  return title ?? (/\p{L}.{0,48}/u.exec(text)?.[0] || name);
}

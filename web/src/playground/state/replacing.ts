// What becomes of a project when the whole of one of its texts is replaced, and when that or a removal is undone.

import type { ProjectPass } from "../../client";
import { filesOf, isTaken, type Project, projectOf, renamed, UNNAMED, withOptions, withText } from "./project";

export function textIn({ request }: Project, name: string): string | undefined {
  if (name === "prelude" || name === "rules") return request.options?.[name];
  return filesOf(request).find((file) => file.name === name)?.text;
}

export function isOnlyInput({ request: { inputs } }: Project, name: string): boolean {
  return inputs.length === 1 && inputs[0]?.name === name;
}

/** The project for another shader in place of the only one. The old name would decide the new text's language. */
export function withOtherShader(project: Project, text: string, isOwn: boolean): { project: Project; name: string } {
  const {
    inputs: [{ name } = { name: UNNAMED }],
    options,
  } = project.request;
  // An example's includes and options are the example's.
  if (!isOwn) return { project: projectOf(text, { passes: options?.passes }), name: UNNAMED };
  const newName = isTaken(project.request, UNNAMED) ? name : UNNAMED;
  return { project: { ...renamed(withText(project, name, text), name, newName), title: undefined }, name: newName };
}

/** Puts a file or the prelude back as `before` had it, and leaves the rest as it is now. */
export function withRestored(project: Project, before: Project, name: string): Project {
  if (name === "prelude") return withOptions(project, { prelude: before.request.options?.prelude });
  const request = { ...project.request };
  for (const list of ["inputs", "files"] as const) {
    const old = before.request[list] ?? [];
    const at = old.findIndex((file) => file.name === name);
    const others = (request[list] ?? []).filter((file) => file.name !== name);
    if (at >= 0) request[list] = others.toSpliced(at, 0, ...old.slice(at, at + 1));
  }
  const isKept = (pass: ProjectPass): boolean => pass.files.every((file) => isTaken(request, file));
  const now = (pass: ProjectPass): ProjectPass => project.projectPasses?.find(({ name }) => name === pass.name) ?? pass;
  const wasPass = before.projectPasses?.some(({ files }) => files.includes(name));
  const added =
    project.projectPasses?.filter((pass) => !before.projectPasses?.some(({ name }) => name === pass.name)) ?? [];
  const projectPasses = wasPass
    ? [...added, ...(before.projectPasses ?? []).map(now).filter(isKept)]
    : project.projectPasses;
  return { ...project, request, projectPasses };
}

/** Gives a project the files and options that it lost when its shader was replaced. */
export function withSurroundings(project: Project, before: Project): Project {
  const { inputs, files = [], options } = project.request;
  const lost = (before.request.files ?? []).filter(({ name }) => !isTaken(project.request, name));
  const request = { inputs, files: [...lost, ...files], options: { ...before.request.options, ...options } };
  return { ...project, title: before.title, request };
}

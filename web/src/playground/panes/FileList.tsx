import type { JSX } from "preact";

import type { InputFile } from "../../client";
import { Button, FileButton } from "../../views/controls/Button";
import { picked, readFiles } from "../state/files";
import { filesOf, isTaken, type Project, renamed, withFiles, withInput, withOptions, without } from "../state/project";
import { textIn, withRestored } from "../state/replacing";
import type { Workspace } from "../state/workspace";

/** The files of the project: rename, remove and add them. `onShow` brings a new one's tab forward. */
export function FileList({ workspace, onShow }: { workspace: Workspace; onShow: (name: string) => void }): JSX.Element {
  const { request } = workspace.project.value;
  const hasPrelude = request.options?.prelude !== undefined;
  const hasVertex = workspace.lens.latest.value?.summary.entryPoints.some(({ stage }) => stage === "vertex");

  function add(stem: string, extension: string, into: (project: Project, file: InputFile) => Project): void {
    let name = `${stem}.${extension}`;
    for (let number = 2; isTaken(request, name); number++) name = `${stem}${number}.${extension}`;
    workspace.edit((project) => into(project, { name, text: "" }));
    onShow(name);
  }

  function rename(from: string, input: HTMLInputElement): void {
    const name = input.value.trim();
    if (name && !name.endsWith("/") && !isTaken(request, name))
      workspace.edit((project) => renamed(project, from, name));
    else if (name !== from) workspace.report(`A file cannot be named “${name}”: its name must be new and not empty.`);
    input.value = from;
  }

  /** Makes a change that takes these files away, and offers to put them, and only them, back. */
  function editWithUndo(change: (project: Project) => Project, names: string[], what: "removed" | "replaced"): void {
    const before = workspace.project.value;
    workspace.edit(change);
    if (names.length === 0) return;
    const left = names.map((name) => textIn(workspace.project.value, name));
    const undo = (): void => {
      workspace.notice.value = undefined;
      workspace.edit((project) => names.reduce((sum, name) => withRestored(sum, before, name), project));
    };
    workspace.notice.value = {
      text: `${names.join(", ")} ${names.length > 1 ? "were" : "was"} ${what}.`,
      action: { label: "Undo", run: undo },
      // Once there is a newer text of that name, undoing would lose it.
      holds: () => names.every((name, index) => textIn(workspace.project.value, name) === left[index]),
    };
  }

  const remove = (name: string): void => editWithUndo((project) => without(project, name), [name], "removed");

  function addFiles(files: InputFile[]): void {
    const known = workspace.project.value.request.files ?? [];
    const replaced = files.map(({ name }) => name).filter((name) => known.some((file) => file.name === name));
    editWithUndo((project) => withFiles(project, files), replaced, "replaced");
  }

  return (
    <fieldset class="pg-files">
      <legend>Files</legend>
      {filesOf(request).map((file) => (
        <div key={file.name} class="pg-file">
          <input
            class="sl-input"
            aria-label={`Name of ${file.name}`}
            spellcheck={false}
            defaultValue={file.name}
            onChange={({ currentTarget }) => rename(file.name, currentTarget)}
          />
          <span class="sl-tag">
            {request.inputs.includes(file) ? "compiled" : file.bytes ? "data" : "for #include"}
          </span>
          <Button
            label={`Remove ${file.name}`}
            icon="close"
            look="icon"
            disabled={request.inputs.every((input) => input === file)}
            onClick={() => remove(file.name)}
          />
        </div>
      ))}
      <div class="sl-actions">
        <Button
          label={hasPrelude ? "Remove the prelude" : "Prelude"}
          icon={hasPrelude ? "close" : "plus"}
          title="Shadertoy's Common tab, or what an engine declares"
          onClick={() => {
            if (hasPrelude) return remove("prelude");
            workspace.edit((project) => withOptions(project, { prelude: "" }));
            onShow("prelude");
          }}
        />
        <Button
          label="Include"
          icon="plus"
          onClick={() => add("common", "glsl", (project, file) => withFiles(project, [file]))}
        />
        <Button
          label={hasVertex ? "Fragment shader" : "Vertex shader"}
          icon="plus"
          title="A GLSL vertex and fragment shader compile into one module"
          disabled={request.inputs.length > 1}
          onClick={() => add("shader", hasVertex ? "frag" : "vert", withInput)}
        />
        <FileButton
          label="Add files"
          multiple
          onFiles={(chosen) => readFiles(picked(chosen)).then(addFiles, (error) => workspace.report(error))}
        />
      </div>
    </fieldset>
  );
}

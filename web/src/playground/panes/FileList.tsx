import type { JSX } from "preact";

import type { InputFile } from "../../client";
import { Button, FileButton } from "../../views/controls/Button";
import { picked, readFiles } from "../state/files";
import { filesOf, isTaken, type Project, renamed, withFiles, withInput, withOptions, without } from "../state/project";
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

  function remove(name: string): void {
    const before = workspace.project.value;
    workspace.edit((project) => without(project, name));
    const undo = (): void => {
      workspace.edit(() => before);
      workspace.notice.value = undefined;
    };
    workspace.notice.value = { text: `${name} was removed.`, action: { label: "Undo", run: undo } };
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
          onFiles={(chosen) =>
            readFiles(picked(chosen)).then(
              (files) => workspace.edit((project) => withFiles(project, files)),
              (error) => workspace.report(error),
            )
          }
        />
      </div>
    </fieldset>
  );
}

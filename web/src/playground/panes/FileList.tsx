import type { JSX } from "preact";

import type { InputFile } from "../../client";
import { tabName } from "../../names";
import { Button, FileButton } from "../../views/controls/Button";
import { picked, readFiles } from "../state/files";
import {
  filesOf,
  isTaken,
  type Project,
  renamed,
  withCompiled,
  withFiles,
  withInput,
  withOptions,
  without,
} from "../state/project";
import { textIn, withRestored } from "../state/replacing";
import { asProject, BUFFER_TABS, emptyPasses, withTab } from "../state/tabs";
import type { Workspace } from "../state/workspace";

/** The files of the project: rename, remove and add them. `onShow` brings a new one's tab forward. */
export function FileList({ workspace, onShow }: { workspace: Workspace; onShow: (name: string) => void }): JSX.Element {
  const { request, projectPasses } = workspace.project.value;
  const hasPrelude = request.options?.prelude !== undefined;
  const hasVertex = workspace.lens.latest.value?.summary.entryPoints.some(({ stage }) => stage === "vertex");

  const isToy = projectPasses !== undefined || workspace.lens.latest.value?.summary.language === "shadertoy";
  const freeTabs = BUFFER_TABS.filter((tab) => !projectPasses?.some(({ name }) => name === tab));
  const addable = [freeTabs.find((tab) => tab.startsWith("buffer")), freeTabs.find((tab) => tab.startsWith("cube"))];

  /** Without a tab, it only gives a lone shader channels. */
  async function addTab(tab: string | undefined): Promise<void> {
    const [pass, image] = await emptyPasses(workspace.client, tab ?? "buffer-a");
    if (!pass || !image) return;
    workspace.edit((project) => asProject(project, image));
    if (tab) add(tab, "glsl", (project, { name }) => withTab(project, pass, name));
    else onShow(request.inputs[0]?.name ?? "");
  }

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
    const known = filesOf(workspace.project.value.request);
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
          {projectPasses ? (
            <span class="sl-tag">{request.inputs.includes(file) ? "compiled" : "for #include"}</span>
          ) : (
            <label class="sl-check" title="The other files are there to be included, imported or loaded">
              <input
                type="checkbox"
                aria-label={`Compile ${file.name}`}
                checked={request.inputs.includes(file)}
                disabled={request.inputs.every((input) => input === file)}
                onChange={({ currentTarget }) =>
                  workspace.edit((project) => withCompiled(project, file, currentTarget.checked))
                }
              />
              compiled
            </label>
          )}
          <Button
            label={`Remove ${file.name}`}
            icon="close"
            look="icon"
            disabled={
              request.inputs.every((input) => input === file) ||
              projectPasses?.some(({ role, files }) => role === "image" && files.includes(file.name))
            }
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
          disabled={request.inputs.length > 1 || projectPasses !== undefined}
          onClick={() => add("shader", hasVertex ? "frag" : "vert", withInput)}
        />
        {isToy &&
          addable.map(
            (tab) => tab && <Button key={tab} label={tabName(tab)} icon="plus" onClick={() => addTab(tab)} />,
          )}
        {isToy && !projectPasses && (
          <Button
            label="Channels"
            icon="plus"
            title="The keyboard, and each texture's filter and wrap"
            onClick={() => addTab(undefined)}
          />
        )}
        <FileButton
          label="Add files"
          multiple
          onFiles={(chosen) => readFiles(picked(chosen)).then(addFiles, (error) => workspace.report(error))}
        />
      </div>
    </fieldset>
  );
}

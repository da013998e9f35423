import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import type { InputFile } from "../../client";
import { tabName } from "../../names";
import { FindingList, Problems, SourceEditor } from "../../views";
import { Button } from "../../views/controls/Button";
import { Empty } from "../../views/controls/Panel";
import { Tabs } from "../../views/controls/Tabs";
import { plural } from "../../views/format";
import { CrashLink } from "../dialogs/Share";
import { projectOf } from "../state/project";
import type { Workspace } from "../state/workspace";
import { Pane } from "./Pane";
import { PassBar } from "./PassBar";
import { SourceOptions } from "./SourceOptions";
import { StatusBar } from "./StatusBar";

/** No file has a name that ends in a slash. */
const OPTIONS = "options/";

const HINTS: Record<string, string> = {
  prelude: "Code that comes before the source: Shadertoy's Common tab, or what your engine declares.",
  rules:
    "Rewrite rules and fragments of your own, one a line:\n\nsub(a, b) => add(a, neg(b))\nfragment square(x) = x * x\npow(a, 2) => square(a)",
};
const SOURCE_HINT = "Paste GLSL, WGSL, a Shadertoy shader or export, NNEF or IR text here, or drop files.";

/** A tab for each text that goes into the compiler, and one for the options. */
export function SourcePane({ workspace, wrap }: { workspace: Workspace; wrap: boolean }): JSX.Element {
  const { lens } = workspace;
  const { request, projectPasses } = workspace.project.value;
  const { prelude, rules = "" } = request.options ?? {};
  const isBinary = request.inputs[0]?.text === undefined;
  const unpacked = isBinary
    ? (lens.latest.value?.summary.files ?? []).filter(({ name, text }) => text && name !== "rules")
    : [];
  const files: InputFile[] = [
    ...(unpacked.length > 0 ? unpacked : request.inputs),
    ...(request.files ?? []).filter(({ text }) => text !== undefined),
    ...(prelude === undefined ? [] : [{ name: "prelude", text: prelude }]),
    { name: "rules", text: rules },
  ];
  const names = [...files.map(({ name }) => name), OPTIONS];
  const [chosen, setShown] = useState("");
  const passOf = (name: string) => projectPasses?.find((pass) => pass.files.includes(name));
  // The tab of a pass is the pass that everything else shows.
  const ofPass = projectPasses?.find(({ name }) => name === lens.project.current.value)?.files[0];
  const current = names.includes(chosen) && !passOf(chosen) ? chosen : (ofPass ?? names[0] ?? OPTIONS);

  function setChosen(name: string): void {
    setShown(name);
    const pass = workspace.project.peek().projectPasses?.find(({ files }) => files.includes(name));
    if (pass) lens.pass.value = pass.name;
  }

  const jump = lens.jump.value;
  useEffect(() => void (jump && names.includes(jump.name) && setChosen(jump.name)), [jump]);
  const revealed = lens.revealed.value;
  useEffect(() => {
    if (revealed && names.includes(revealed.name)) setChosen(revealed.name);
    lens.revealed.value = undefined;
  }, [revealed]);

  const shownFile = lens.shownFile.value;
  useEffect(() => {
    if (shownFile !== undefined && names.includes(shownFile)) setChosen(shownFile);
    lens.shownFile.value = undefined;
  }, [shownFile]);

  function titleOf(name: string): string {
    const pass = passOf(name);
    if (pass) return tabName(pass.name) + (lens.project.failed.value.includes(pass.name) ? " (error)" : "");
    const prelude = projectPasses ? "Common" : "Prelude";
    return { [OPTIONS]: "Options", prelude, rules: rules.trim() ? "Rules •" : "Rules" }[name] ?? name;
  }

  const tabs = (
    <Tabs
      label="Source files"
      value={current}
      choices={names.map((name) => [name, titleOf(name)])}
      onChange={setChosen}
    />
  );
  return (
    <Pane title="Source" number={1} head={tabs}>
      {current !== OPTIONS && <PassBar workspace={workspace} />}
      {files.map((file, index) => (
        // The first keeps its editor when pasting over it changes its name.
        <div key={index === 0 ? 0 : file.name} class="pg-tab-panel" hidden={file.name !== current}>
          {file.text === undefined ? (
            <BinaryFile workspace={workspace} file={file} />
          ) : (
            <SourceEditor
              lens={lens}
              name={file.name}
              text={file.text}
              language={file.name === "rules" ? "rules" : undefined}
              hint={HINTS[file.name] ?? SOURCE_HINT}
              readOnly={unpacked.includes(file)}
              wrap={wrap}
              isShown={file.name === current}
              onChange={(text, kind) => workspace.editText(file.name, text, kind)}
            />
          )}
        </div>
      ))}
      {current === OPTIONS && <SourceOptions workspace={workspace} onShow={setChosen} />}
      <Problems lens={lens}>
        <CrashLink workspace={workspace} />
      </Problems>
      <FindingList
        lens={lens}
        onShow={() => workspace.showPicture("preview")}
        onDebug={() => workspace.showPicture("debugger")}
      />
      <StatusBar lens={lens} />
    </Pane>
  );
}

function BinaryFile({ workspace, file }: { workspace: Workspace; file: InputFile }): JSX.Element {
  const { lens } = workspace;
  const compilation = lens.result.value;

  async function editAsText(): Promise<void> {
    const output = await compilation?.call("output", [0, "ir"]);
    workspace.create({ ...projectOf(output?.text ?? ""), title: `IR of ${file.name}` });
  }

  return (
    <Empty>
      <strong>{file.name}</strong>
      {plural(file.bytes?.length ?? 0, "byte")}, not text.
      <span class="sl-actions">
        {compilation && (
          <Button
            label="Edit its IR"
            icon="edit"
            onClick={() => editAsText().catch((error) => workspace.report(error))}
          />
        )}
        <Button label="New shader" icon="plus" onClick={() => workspace.create(projectOf(""))} />
      </span>
    </Empty>
  );
}

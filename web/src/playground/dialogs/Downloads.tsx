import type { JSX } from "preact";
import { useState } from "preact/hooks";

import type { Format, Message, RemoteCompilation } from "../../client";
import { messageOf } from "../../client/crash";
import { FORMATS } from "../../names";
import { Stepper } from "../../views";
import { choicesOf } from "../../views/controls/Select";
import { download, downloadOutput, downloadProject } from "../../views/download";
import { Messages } from "../../views/Problems";
import type { DialogContentProps } from "./Dialog";

const USES: Record<Format, string> = {
  wgsl: "For WebGPU",
  glsl: "For WebGL 2, or else Vulkan. A file for each stage",
  spirv: "Binary, for Vulkan",
  hlsl: "For Direct3D",
  msl: "For Metal",
  ir: "Opens again as input",
  json: "Nodes, edges and spans",
  dot: "For Graphviz",
  onnx: "For ONNX Runtime and Netron",
  nnef: "A standard tensor graph",
  "nnef-tract": "With integer and bit ops",
  reflection: "Bindings and offsets, as JSON",
};

export function Downloads({ workspace: { lens, project }, close }: DialogContentProps): JSX.Element {
  const [messages, setMessages] = useState<Message[]>([]);
  const compilation = lens.result.value;
  if (!compilation) return <p>There is nothing to download until the shader compiles.</p>;

  async function saveFormat(from: RemoteCompilation, format: Format): Promise<void> {
    setMessages(await downloadOutput(lens, from, lens.step.value, format));
  }

  const offer = (title: string, use: string, save: () => Promise<void>): JSX.Element => (
    <button
      key={title}
      type="button"
      class="pg-card"
      onClick={() => {
        setMessages([]);
        save().catch((error) =>
          setMessages([{ severity: "error", code: "other", message: messageOf(error), labels: [], notes: [] }]),
        );
      }}
    >
      <strong>{title}</strong> <span>{use}</span>
    </button>
  );

  return (
    <>
      <div class="sl-actions">
        The shader after <Stepper lens={lens} />
        {lens.stale.value && <span class="sl-severity">This is the last good result, not the text in the editor.</span>}
      </div>
      <div class="pg-cards">
        {choicesOf(FORMATS).map(([format, title]) => offer(title, USES[format], () => saveFormat(compilation, format)))}
        {offer("Runnable page", "One HTML file, uniforms wired up", async () =>
          (await import("../../views/preview/page")).downloadPage(lens),
        )}
        {lens.project.passes.value.length > 0 &&
          offer("Whole project", `Every pass as ${FORMATS[lens.format.value]}, and project.json`, () =>
            downloadProject(lens, compilation, project.value.title ?? "", lens.format.value),
          )}
        {offer("Whole trace", "Every step, as JSON", async () =>
          download("trace.json", await compilation.call("trace", [])),
        )}
      </div>
      <div role="log" aria-label="Messages about the download">
        <Messages
          lens={lens}
          messages={messages}
          onPlace={(range) => {
            close();
            lens.jumpTo(range);
          }}
        />
      </div>
    </>
  );
}

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { Header } from "./Header";
import { Layout } from "./Layout";
import { Notices } from "./Notices";
import { dropped } from "./state/files";
import type { Workspace } from "./state/workspace";

const hasFiles = ({ dataTransfer }: DragEvent): boolean => dataTransfer?.types.includes("Files") ?? false;

export function App({ workspace }: { workspace: Workspace }): JSX.Element {
  const [isDropping, setDropping] = useState(false);

  useEffect(() => {
    const clearSelection = ({ key, defaultPrevented }: KeyboardEvent): void => {
      if (key === "Escape" && !defaultPrevented && !document.querySelector("dialog")) workspace.lens.select(undefined);
    };
    addEventListener("keydown", clearSelection);
    return () => removeEventListener("keydown", clearSelection);
  }, []);

  function onDragOver(event: DragEvent): void {
    if (!hasFiles(event)) return;
    event.preventDefault();
    setDropping(true);
  }

  function onDrop(event: DragEvent): void {
    setDropping(false);
    if (!event.dataTransfer || !hasFiles(event)) return;
    // Left alone, the editor would paste the file and the browser would leave the page for it.
    event.preventDefault();
    event.stopPropagation();
    void workspace.openFiles(dropped(event.dataTransfer));
  }

  return (
    <div
      class="pg-app"
      onDragOverCapture={onDragOver}
      onDragLeave={({ relatedTarget }) => relatedTarget ?? setDropping(false)}
      onDropCapture={onDrop}
    >
      <Header workspace={workspace} />
      <Notices workspace={workspace} />
      <Layout workspace={workspace} />
      {isDropping && (
        <div class="pg-drop">Drop shaders, a Shadertoy export, an image, SPIR-V, or an ONNX or NNEF model</div>
      )}
    </div>
  );
}

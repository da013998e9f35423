import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import type { Graph, Highlight, Selection } from "../../client";
import { Button } from "../controls/Button";
import { Empty, Panel } from "../controls/Panel";
import { Select } from "../controls/Select";
import { download } from "../download";
import type { Lens } from "../lens";
import { useAnswer } from "../query";
import { Camera, ZOOM_STEP } from "./camera";
import { GraphLayout } from "./layout";

/** A new graph opens no smaller than this, so that its labels can be read. */
const READABLE_SCALE = 0.8;

/** The data flow of one function at the current step, with what changed since the base step coloured. */
export function GraphView({ lens }: { lens: Lens }): JSX.Element {
  const [step, base, name] = [lens.step.value, lens.base.value, lens.graphFunction.value ?? lens.functionName.value];
  const [open, setOpen] = useState<Record<string, boolean>>({});
  const focus = lens.selected.value?.instructions[0];
  const layout = useMemo(() => new GraphLayout(), []);
  const camera = useRef<Camera>(null);
  useEffect(() => () => layout.dispose(), []);

  const graph = useAnswer(
    lens,
    async (compilation, signal) => {
      const found = await compilation.call("graph", [step, { function: name, focus, since: base, open }], { signal });
      return found && { ...found, step };
    },
    [step, base, name, focus, open],
  )?.value;
  const drawn = useAnswer(
    lens,
    async (_, signal) => graph && { ...(await layout.draw(graph.dot, signal)), step: graph.step },
    [graph?.dot],
  );
  // While a layout is on its way, the nodes in sight are those of an earlier step.
  const drawnStep = (drawn?.fresh ? graph : drawn?.value)?.step ?? step;
  const svg = drawn?.value && "svg" in drawn.value ? drawn.value.svg : undefined;

  const tools = (
    <>
      <Select
        label="Function"
        value={graph?.function ?? ""}
        choices={(graph?.functions ?? []).map((each) => [each, each])}
        onChange={(chosen) => (lens.graphFunction.value = chosen)}
      />
      <span class="sl-legend sl-legend-added">new</span>
      <span class="sl-legend sl-legend-changed">changed</span>
      <span class="sl-spacer" />
      {svg && !drawn?.fresh && <span class="sl-muted">Laying out…</span>}
      <Button label="Zoom out" icon="minus" look="icon" onClick={() => camera.current?.zoom(1 / ZOOM_STEP)} />
      <Button label="Zoom in" icon="plus" look="icon" onClick={() => camera.current?.zoom(ZOOM_STEP)} />
      <Button label="Fit the graph" icon="fit" look="icon" onClick={() => camera.current?.fit()} />
      <Button
        label="Download SVG"
        icon="download"
        look="icon"
        disabled={!svg}
        onClick={() => svg && download(`${graph?.function ?? "graph"}.svg`, svg)}
      />
    </>
  );
  return (
    <Panel lens={lens} name="graph" tools={tools}>
      {graph && graph.boxes.length + graph.calls.length > 0 && (
        <p class="sl-notice">
          {graph.boxes.length > 0 && "Click a box to open or close it. "}
          {graph.calls.length > 0 && "Double-click a call to go into it."}
        </p>
      )}
      {svg && graph ? (
        <Drawing
          lens={lens}
          svg={svg}
          graph={graph}
          step={drawnStep}
          camera={camera}
          onToggle={(id, isOpen) => setOpen({ ...open, [id]: isOpen })}
        />
      ) : (
        <Empty>{drawn?.value && "error" in drawn.value ? drawn.value.error : "Laying out the graph…"}</Empty>
      )}
    </Panel>
  );
}

interface DrawingProps {
  lens: Lens;
  svg: string;
  step: number;
  graph: Graph;
  camera: { current: Camera | null };
  onToggle: (box: string, isOpen: boolean) => void;
}

function Drawing({ lens, svg, graph, step, camera, onToggle }: DrawingProps): JSX.Element {
  const [frame, drawing] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const [selected, hovered] = [lens.selected.value, lens.hovered.value];

  function mark(highlight: Highlight | undefined, className: string): Element | undefined {
    const nodes = [...(drawing.current?.querySelectorAll(".node") ?? [])];
    const wanted = new Set(highlight?.instructions);
    for (const { id, open, instructions } of graph.boxes)
      if (!open && instructions.some((key) => wanted.has(key))) wanted.add(id);
    return nodes.filter((node) => node.classList.toggle(className, wanted.has(node.id)))[0];
  }

  function selectionAt({ target }: Event): Selection | undefined {
    const node = (target as Element).closest(".node:not(.global)");
    const isInstruction = node && /^f\d+_\d+$/.test(node.id);
    return isInstruction ? { kind: "instruction", step, instruction: node.id } : undefined;
  }

  function onClick(event: MouseEvent): void {
    if (camera.current?.dragged) return;
    const box = graph.boxes.find(({ id }) => id === (event.target as Element).closest(".node, .cluster")?.id);
    if (box) onToggle(box.id, !box.open);
    else lens.select(selectionAt(event));
  }

  function onDblClick({ target }: MouseEvent): void {
    const call = graph.calls.find(({ instruction }) => instruction === (target as Element).closest(".node")?.id);
    if (call) lens.graphFunction.value = call.function;
  }

  useLayoutEffect(() => {
    if (!frame.current || !drawing.current) return;
    const picture = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    // Graphviz's titles are its own node names, which would show as tooltips.
    for (const title of picture.querySelectorAll("title")) title.remove();
    drawing.current.replaceChildren(picture);
    camera.current ??= new Camera(frame.current, drawing.current);
    camera.current.fit(READABLE_SCALE);
    const start = picture.querySelector(".added, .changed") ?? picture.querySelector(".node");
    if (start) camera.current.reveal(start);
  }, [svg]);
  useLayoutEffect(() => () => void (camera.current = null), []);
  useEffect(() => {
    const first = mark(selected, "sl-selected");
    if (first) camera.current?.reveal(first);
  }, [svg, selected]);
  useEffect(() => void mark(hovered, "sl-hovered"), [svg, hovered]);

  return (
    <div
      class="sl-graph-frame"
      role="application"
      aria-label="Data-flow graph. Arrow keys pan, plus and minus zoom."
      tabIndex={0}
      ref={frame}
      onClick={onClick}
      onDblClick={onDblClick}
      onMouseOver={(event) => lens.hover(selectionAt(event))}
      onMouseLeave={() => lens.hover(undefined)}
    >
      <div class="sl-graph-drawing" ref={drawing} />
    </div>
  );
}

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import type { Catalog } from "../../client";
import { Button } from "../../views/controls/Button";
import { Icon } from "../../views/controls/Icon";
import { Prose } from "../../views/controls/Panel";
import { Select } from "../../views/controls/Select";
import { hasRules, type ListedPass, listOf, optionOf, withList } from "../state/pipeline";
import type { Workspace } from "../state/workspace";

/** Whether a pass is between a `repeat` and its `end`. */
function isRepeated(list: readonly ListedPass[], index: number): boolean {
  const opener = list.findLastIndex(({ pass, on }, at) => at <= index && on && (pass === "repeat" || pass === "end"));
  return opener !== index && list[opener]?.pass === "repeat";
}

/** Switch passes off, drag them or move them with the arrow keys, remove and add them. */
export function PipelineEditor({ workspace, catalog }: { workspace: Workspace; catalog: Catalog }): JSX.Element {
  const list = listOf(workspace.project.value, catalog.presets);
  const rows = useRef<HTMLOListElement>(null);
  const [held, setHeld] = useState<{ index: number; isDragged: boolean }>();
  const change = (next: ListedPass[]): void => workspace.edit((project) => withList(project, next, catalog.presets));
  // Without their pass the rules would run first, so it can only be switched off.
  const ofRules = hasRules(workspace.project.value) ? list.filter(({ pass }) => optionOf(pass) === "rules") : [];
  const isNeeded = (index: number): boolean => ofRules.length === 1 && ofRules[0] === list[index];
  const gripAt = (index: number) => rows.current?.children[index]?.querySelector<HTMLElement>(".pg-grip");

  useLayoutEffect(() => void (held && gripAt(held.index)?.focus()), [held]);

  function move(from: number, to: number, isDragged: boolean): void {
    const moved = list[from];
    if (!moved || !list[to] || from === to) return;
    change(list.toSpliced(from, 1).toSpliced(to, 0, moved));
    setHeld({ index: to, isDragged });
  }

  /** The focus stays on its row, unless that was the last. */
  function remove(index: number): void {
    if (index === list.length - 1)
      (gripAt(index - 1) ?? rows.current?.nextElementSibling?.querySelector("select"))?.focus();
    change(list.toSpliced(index, 1));
  }

  function onKeyDown(event: KeyboardEvent, index: number): void {
    const to = { ArrowUp: index - 1, ArrowDown: index + 1, Home: 0, End: list.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    move(index, to, false);
  }

  /** A row moves once the pointer is past the middle of another, so rows of different heights do not swap to and fro. */
  function onPointerMove({ clientY }: PointerEvent): void {
    if (!held?.isDragged) return;
    const boxes = [...(rows.current?.children ?? [])].map((row) => row.getBoundingClientRect());
    const above = boxes.filter(({ top, height }, index) => index !== held.index && top + height / 2 < clientY);
    move(held.index, above.length, true);
  }

  return (
    <>
      <ol
        class="sl-scroll pg-pipeline"
        aria-label="Pipeline"
        ref={rows}
        onPointerMove={onPointerMove}
        onLostPointerCapture={({ target }) => target === rows.current && setHeld(held && { ...held, isDragged: false })}
      >
        {list.map(({ pass, on }, index) => (
          <li
            key={index}
            data-pass={pass}
            data-repeated={isRepeated(list, index)}
            data-dragged={held?.isDragged && held.index === index}
          >
            <button
              type="button"
              class="pg-grip"
              aria-label={`Move ${pass}, at position ${index + 1}`}
              title="Drag, or press the up and down arrows"
              onKeyDown={(event) => onKeyDown(event, index)}
              onPointerDown={({ pointerId }) => {
                rows.current?.setPointerCapture(pointerId);
                setHeld({ index, isDragged: true });
              }}
            >
              <Icon name="grip" />
            </button>
            <label>
              <input type="checkbox" checked={on} onChange={() => change(list.with(index, { pass, on: !on }))} />
              {pass}
            </label>
            <Button
              label={`Remove ${pass}`}
              icon="close"
              look="icon"
              disabled={isNeeded(index)}
              onClick={() => remove(index)}
            />
            <p>
              <Prose text={catalog.passes.find(({ name }) => name === pass)?.help ?? "There is no such pass."} />
            </p>
          </li>
        ))}
      </ol>
      <AddPass
        catalog={catalog}
        onAdd={(pass) => {
          change([...list, { pass, on: true }]);
          setHeld({ index: list.length, isDragged: false });
        }}
      />
    </>
  );
}

function AddPass({ catalog, onAdd }: { catalog: Catalog; onAdd: (pass: string) => void }): JSX.Element {
  const [chosen, setChosen] = useState(catalog.passes[0]?.name ?? "");
  return (
    <div class="pg-add-pass">
      <Select
        label="Pass to add"
        value={chosen}
        choices={catalog.passes.map(({ name }) => [name, name])}
        onChange={setChosen}
      />
      <Button label="Add" icon="plus" onClick={() => onAdd(chosen)} />
      <p>
        <Prose text={catalog.passes.find(({ name }) => name === chosen)?.help ?? ""} />
      </p>
    </div>
  );
}

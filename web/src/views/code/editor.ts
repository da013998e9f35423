// What the source editor and the read-only listings share.

import { standardKeymap } from "@codemirror/commands";
import { searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, drawSelection, EditorView, keymap } from "@codemirror/view";
import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

/** A part of an editor's state that is set from outside and follows the user's edits until it is set again. */
export interface Layer<T> {
  field: StateField<T>;
  set(view: EditorView, value: T): void;
}

export function layer<T extends Pick<DecorationSet, "size"> & { map(changes: never): T }>(
  empty: T,
  provide?: (field: StateField<T>) => Extension,
): Layer<T> {
  const replace = StateEffect.define<T>();
  const field = StateField.define<T>({
    create: () => empty,
    update: (value, { effects, changes }) =>
      effects.find((effect) => effect.is(replace))?.value ?? value.map(changes as never),
    provide: (self) => provide?.(self) ?? [],
  });
  return {
    field,
    set(view, value) {
      if (value.size + view.state.field(field).size > 0) view.dispatch({ effects: replace.of(value) });
    },
  };
}

export function decorationLayer(): Layer<DecorationSet> {
  return layer(Decoration.none, (field) => EditorView.decorations.from(field));
}

export const selectedLayer = decorationLayer();
export const hoveredLayer = decorationLayer();

export interface TextRange {
  from: number;
  to: number;
}

export function markRanges(ranges: readonly TextRange[], className: string, length: number): DecorationSet {
  const mark = Decoration.mark({ class: className });
  const inside = ranges.filter(({ from, to }) => from < to && to <= length);
  return Decoration.set(
    inside.map(({ from, to }) => mark.range(from, to)),
    true,
  );
}

/** Scrolls the editor, and never the page around it, unless one of the ranges is already in sight. */
export function reveal(view: EditorView, ranges: readonly TextRange[]): void {
  // Reading the scroll position makes the browser lay the page out.
  if (ranges.length === 0) return;
  const { scrollTop, clientHeight } = view.scrollDOM;
  const blocks = ranges.filter(({ to }) => to <= view.state.doc.length).map(({ from }) => view.lineBlockAt(from));
  const [first] = blocks;
  if (!first || blocks.some(({ top, bottom }) => top >= scrollTop && bottom <= scrollTop + clientHeight)) return;
  view.scrollDOM.scrollTop = first.top - clientHeight / 3;
}

/** Reports the offset of the character under the pointer; `undefined` over blank space and on leaving. */
export function trackPointer(report: (offset: number | undefined) => void): Extension {
  return EditorView.domEventObservers({
    mousemove(event, view) {
      report(event.buttons ? undefined : characterAt(view, event));
    },
    mouseleave() {
      report(undefined);
    },
  });
}

function characterAt(view: EditorView, { clientX: x, clientY: y }: MouseEvent): number | undefined {
  const near = view.posAtCoords({ x, y });
  if (near === null) return undefined;
  return [near, near - 1].find((offset) => {
    const box = offset >= 0 && view.coordsForChar(offset);
    return box && box.left <= x && x <= box.right && box.top - 4 <= y && y <= box.bottom + 4;
  });
}

export const TAB_SIZE = 4;

const COMMON: Extension = [
  drawSelection(),
  keymap.of([...standardKeymap, ...searchKeymap]),
  selectedLayer.field,
  hoveredLayer.field,
  EditorState.tabSize.of(TAB_SIZE),
];

/** Mounts an editor in `host`. `fixed` is asked for once; `changing` is applied again whenever it is a new value. */
export function useEditor(
  doc: string,
  fixed: () => Extension,
  changing: Extension,
): [host: RefObject<HTMLDivElement | null>, view: EditorView | undefined] {
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  const compartment = useMemo(() => new Compartment(), []);
  useLayoutEffect(() => {
    if (!host.current) return undefined;
    const created = new EditorView({
      doc,
      parent: host.current,
      extensions: [fixed(), COMMON, compartment.of(changing)],
    });
    setView(created);
    return () => {
      created.destroy();
    };
  }, []);
  useLayoutEffect(() => {
    if (view && compartment.get(view.state) !== changing) view.dispatch({ effects: compartment.reconfigure(changing) });
  }, [view, changing]);
  return [host, view];
}

/** Replaces only the part of the text that differs, so that the scroll position and the cursor stay. False if none does. */
export function replaceText(view: EditorView, text: string): boolean {
  const old = view.state.doc.toString();
  if (old === text) return false;
  const { from, oldTo, newTo } = differingPart(old, text);
  view.dispatch({ changes: { from, to: oldTo, insert: text.slice(from, newTo) } });
  return true;
}

export function differingPart(before: string, after: string): { from: number; oldTo: number; newTo: number } {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (tail < shortest - head && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  return { from: head, oldTo: before.length - tail, newTo: after.length - tail };
}

/** The newest value, for handlers that are installed once. */
export function useLatest<T>(value: T): { readonly current: T } {
  const latest = useRef(value);
  latest.current = value;
  return latest;
}

import { EditorState, type Extension, type Range } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  hoverTooltip,
  keymap,
  lineNumbers,
  type Tooltip,
} from "@codemirror/view";
import { type JSX, render } from "preact";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";

import type { Selection } from "../../client";
import type { Lens } from "../lens";
import { OpCard } from "../OpCard";
import { hoveredLayer, replaceText, reveal, selectedLayer, trackPointer, useEditor, useLatest } from "./editor";
import { type Syntax, SYNTAXES } from "./languages";
import { type Link, linkAt, type Row, type Sheet } from "./sheet";

interface SheetViewProps {
  lens: Lens;
  sheet: Sheet;
  syntax: Syntax;
  label: string;
  /** More instructions to show as selected: those of a diff's earlier step. */
  alsoSelected?: readonly string[] | undefined;
  wrap?: boolean;
  onUnfold?: (fold: number) => void;
}

/** Compiler-made text whose parts stand for instructions. Only the lines in sight are in the page. */
export function SheetView(props: SheetViewProps): JSX.Element {
  const { lens, sheet, syntax, label, alsoSelected, wrap = false } = props;
  const latest = useLatest(props);

  function selectionAt(from: number, to: number): Selection | undefined {
    const link = linkAt(latest.current.sheet.links, from, to);
    return link && { kind: "instruction", step: link.step, instruction: link.instruction };
  }

  function unfold(view: EditorView, at: number): boolean {
    const fold = latest.current.sheet.rows[view.state.doc.lineAt(at).number - 1]?.fold;
    if (fold !== undefined) latest.current.onUnfold?.(fold);
    return fold !== undefined;
  }

  const interaction = (): Extension => [
    EditorState.readOnly.of(true),
    trackPointer((at) => {
      latest.current.lens.hover(at === undefined ? undefined : selectionAt(at, at + 1));
    }),
    EditorView.updateListener.of(({ state: { selection }, transactions }) => {
      if (!transactions.some((change) => change.isUserEvent("select"))) return;
      const { from, to } = selection.main;
      latest.current.lens.select(selectionAt(from, to));
    }),
    EditorView.domEventHandlers({ mousedown: (event, view) => unfold(view, view.posAtCoords(event, false)) }),
    keymap.of([{ key: "Enter", run: (view) => unfold(view, view.state.selection.main.head) }]),
    hoverTooltip((view, at) => opTooltip(latest.current, view, at)),
  ];
  const hasRows = sheet.rows.length > 0;
  const changing = useMemo(
    () => [
      SYNTAXES[syntax],
      wrap ? EditorView.lineWrapping : [],
      hasRows ? EditorView.decorations.of((view) => rowDecorations(view, latest.current.sheet.rows)) : lineNumbers(),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0", inputmode: "none" }),
    ],
    [syntax, wrap, hasRows, label],
  );
  const [host, view] = useEditor(sheet.text, interaction, changing);

  useLayoutEffect(() => {
    // Any update draws the rows again, and they can change while the text does not.
    if (view && !replaceText(view, sheet.text) && hasRows) view.dispatch({});
  }, [view, sheet]);

  const [selected, hovered] = [lens.selected.value, lens.hovered.value];
  useEffect(() => {
    if (!view) return;
    const links = linksTo(sheet, [...(selected?.instructions ?? []), ...(alsoSelected ?? [])]);
    selectedLayer.set(view, linkDecorations(links, "sl-selected"));
    const definitions = links.filter((link) => link.wholeLine);
    if (!view.hasFocus) reveal(view, definitions.length > 0 ? definitions : links);
  }, [view, sheet, selected, alsoSelected]);
  useEffect(() => {
    if (view) hoveredLayer.set(view, linkDecorations(linksTo(sheet, hovered?.instructions ?? []), "sl-hovered"));
  }, [view, sheet, hovered]);

  return <div class="sl-code sl-sheet" ref={host} />;
}

function linksTo({ links }: Sheet, instructions: readonly string[]): Link[] {
  const wanted = new Set(instructions);
  return wanted.size > 0 ? links.filter(({ instruction, from, to }) => from < to && wanted.has(instruction)) : [];
}

function linkDecorations(links: readonly Link[], className: string): DecorationSet {
  const [line, mark] = [Decoration.line({ class: `${className}-line` }), Decoration.mark({ class: className })];
  return Decoration.set(
    links.map(({ from, to, wholeLine }) => (wholeLine ? line.range(from) : mark.range(from, to))),
    true,
  );
}

const EMPHASIS = Decoration.mark({ class: "sl-emphasis" });

function rowDecorations({ state: { doc }, viewport }: EditorView, rows: readonly Row[]): DecorationSet {
  const ranges: Range<Decoration>[] = [];
  for (let number = doc.lineAt(viewport.from).number; number <= doc.lineAt(viewport.to).number; number++) {
    const [line, row] = [doc.line(number), rows[number - 1]];
    if (!row) break;
    ranges.push(
      Decoration.line({ class: `sl-row sl-row-${row.kind}${row.isMoved ? " sl-row-moved" : ""}` }).range(line.from),
    );
    const { from = 0, to = 0 } = row.emphasis ?? {};
    if (from < to && to <= line.length) ranges.push(EMPHASIS.range(line.from + from, line.from + to));
  }
  return Decoration.set(ranges, true);
}

function opTooltip({ lens, sheet }: SheetViewProps, view: EditorView, at: number): Tooltip | null {
  const name = sheet.rows[view.state.doc.lineAt(at).number - 1]?.op;
  const word = view.state.wordAt(at);
  if (!word || view.state.sliceDoc(word.from, word.to) !== name) return null;
  const op = lens.catalog.peek()?.ops.find((known) => known.name === name && known.registry === "core");
  if (!op) return null;
  return {
    pos: word.from,
    end: word.to,
    create() {
      const dom = document.createElement("div");
      render(<OpCard op={op} />, dom);
      return { dom };
    },
  };
}

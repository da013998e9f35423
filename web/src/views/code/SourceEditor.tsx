import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder, type ViewUpdate } from "@codemirror/view";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";

import type { Highlight, Message, RemoteCompilation } from "../../client";
import { doneIn } from "../debug/analysis";
import type { Lens } from "../lens";
import { useAnswer } from "../query";
import { textOf, withUnixLineEnds } from "../request";
import {
  debugLayer,
  debugLines,
  executedHeat,
  heatLayer,
  heatMarkers,
  lintDiagnostics,
  remarkLayer,
  remarkWidgets,
  writtenHeat,
} from "./annotations";
import {
  hoveredLayer,
  markRanges,
  replaceText,
  reveal,
  selectedLayer,
  trackPointer,
  useEditor,
  useLatest,
} from "./editor";
import { type Syntax, SYNTAXES } from "./languages";

/** `replace` is an edit that leaves nothing of the old text. */
export type EditKind = "edit" | "replace" | "undo";

export interface SourceEditorProps {
  lens: Lens;
  /** The name of this text in the lens's request: an input, a file, `prelude` or `rules`. */
  name: string;
  text: string;
  /** By default, the language that the compiler found. */
  language?: Syntax | undefined;
  readOnly?: boolean | undefined;
  /** Shown while the text is empty. */
  hint?: string | undefined;
  wrap?: boolean;
  /** A hidden editor asks the compiler nothing. */
  isShown?: boolean;
  onChange?: ((text: string, kind: EditKind) => void) | undefined;
}

/** The index that ranges use for a text, if the compilation was made from exactly this text. */
function fileIn(compilation: RemoteCompilation | undefined, name: string, text: string): number | undefined {
  if (!compilation || textOf(compilation, name) !== text) return undefined;
  const index = compilation.summary.files.findIndex((file) => file.name === name);
  return index < 0 ? undefined : index;
}

/** The user's text, with the compiler's problems, remarks and costs in place. Moving the cursor selects a value. */
export function SourceEditor(props: SourceEditorProps): JSX.Element {
  const { lens, name, readOnly = false, hint = "", isShown = true, wrap = false } = props;
  const text = useMemo(() => withUnixLineEnds(props.text), [props.text]);
  const language = props.language ?? lens.latest.value?.summary.language ?? "glsl";
  const file = isShown ? fileIn(lens.result.value, name, text) : undefined;
  const latest = useLatest({ ...props, file });

  function onUpdate({ state, changes, transactions }: ViewUpdate): void {
    const { lens, file, onChange } = latest.current;
    const byUser = transactions.filter((change) => USER_EVENTS.some((event) => change.isUserEvent(event)));
    if (byUser.some((change) => change.docChanged)) {
      let isReplaced = changes.length > 0;
      changes.iterGaps(() => (isReplaced = false));
      const isUndo = byUser.some((change) => change.isUserEvent("undo"));
      onChange?.(state.doc.toString(), isUndo ? "undo" : isReplaced ? "replace" : "edit");
    } else if (byUser.length > 0 && file !== undefined) {
      lens.select({ kind: "source", file, from: state.selection.main.from, to: state.selection.main.to });
    }
  }

  function onPointer(at: number | undefined): void {
    const { lens, file } = latest.current;
    lens.hover(at === undefined || file === undefined ? undefined : { kind: "source", file, from: at, to: at + 1 });
  }

  function toggleBreakpoint({ state }: EditorView, at: number): boolean {
    const { lens, file } = latest.current;
    if (file === undefined || !lens.debugger.target.peek()) return false;
    lens.debugger.toggleBreakpoint(file, state.doc.lineAt(at).number);
    return true;
  }

  const changing = useMemo(
    () => [
      SYNTAXES[language],
      placeholder(hint),
      wrap ? EditorView.lineWrapping : [],
      EditorState.readOnly.of(readOnly),
      EditorView.contentAttributes.of({ "aria-label": `Source of ${name}`, tabindex: "0" }),
    ],
    [language, readOnly, name, hint, wrap],
  );
  const [host, view] = useEditor(
    text,
    () => [
      lineNumbers({ domEventHandlers: { mousedown: (view, { from }) => toggleBreakpoint(view, from) } }),
      keymap.of([{ key: "F9", run: (view) => toggleBreakpoint(view, view.state.selection.main.head) }]),
      EDITING,
      EditorView.updateListener.of(onUpdate),
      trackPointer(onPointer),
    ],
    changing,
  );

  useLayoutEffect(() => {
    if (view) replaceText(view, text);
  }, [view, text]);
  useProblems(lens, view, fileIn(lens.latest.value, name, text));
  const isAnnotating = useAnnotations(lens, view, file);
  useHeat(lens, view, file);
  useHighlights(lens, view, file);
  useDebugger(lens, view, file);
  useJumps(lens, isShown ? view : undefined, name);
  return <div class="sl-code sl-source" ref={host} aria-busy={isAnnotating} />;
}

const USER_EVENTS = ["input", "delete", "move", "undo", "redo", "select"];

const EDITING = [
  heatLayer.field,
  debugLayer.field,
  remarkLayer.field,
  history(),
  bracketMatching(),
  highlightSpecialChars(),
  indentUnit.of("    "),
  keymap.of([...defaultKeymap, ...historyKeymap]),
];

function useProblems(lens: Lens, view: EditorView | undefined, file: number | undefined): void {
  const findings = lens.latest.value === lens.result.value ? lens.analysis.list.value : undefined;
  const problems = useMemo(
    () => [...lens.problems.value, ...(findings ?? []).map(({ message }) => message)],
    [lens.problems.value, findings],
  );
  useEffect(() => {
    // While the text is ahead of the compiler, the old marks follow the edits.
    if (!view || (file === undefined && problems.length > 0)) return;
    view.dispatch(setDiagnostics(view.state, lintDiagnostics(problems, file ?? 0, view.state.doc.length)));
    // The list of problems takes its room from the editor, perhaps from the line being typed.
    if (view.hasFocus && problems.length > 0) view.dispatch({ scrollIntoView: true });
  }, [view, problems, file]);
}

async function remarksOf(compilation: RemoteCompilation, steps: number[], signal: AbortSignal): Promise<Message[]> {
  const withRemarks = steps.filter((step) => compilation.summary.steps[step]?.remarks);
  return (await Promise.all(withRemarks.map((step) => compilation.call("remarks", [step], { signal })))).flat();
}

/** Shows remarks, and says whether they are still to come: remarks move the lines below them. */
function useAnnotations(lens: Lens, view: EditorView | undefined, file: number | undefined): boolean {
  const step = lens.step.value;
  const scope = lens.inlineRemarks.value;
  const answer = useAnswer(
    lens,
    async (compilation, signal) => {
      if (file === undefined) return undefined;
      const steps = { none: [], step: [step], all: [...compilation.summary.steps.keys()] };
      return remarksOf(compilation, steps[scope], signal);
    },
    [step, scope, file],
  );
  useLayoutEffect(() => {
    if (!view || file === undefined || !answer?.fresh || !answer.value) return;
    remarkLayer.set(view, remarkWidgets(answer.value, file, view.state.doc));
  }, [view, answer]);
  return file !== undefined && !answer?.fresh && lens.status.value.kind !== "crashed";
}

/** What each line executes. Where that is not counted, as for a library, each of its operations counts once. */
function useHeat(lens: Lens, view: EditorView | undefined, file: number | undefined): void {
  const [step, outcome] = [lens.step.value, lens.analysis.profile.value];
  const profile = doneIn(outcome);
  const isAwaited = lens.analysis.isOn.value && !outcome;
  const heats = useAnswer(
    lens,
    async (compilation, signal) => {
      if (file === undefined || isAwaited) return undefined;
      return profile ? executedHeat(profile) : writtenHeat(await compilation.call("costs", [step], { signal }));
    },
    [step, file, profile, isAwaited],
  );
  useLayoutEffect(() => {
    if (view && file !== undefined && heats?.fresh && heats.value)
      heatLayer.set(view, heatMarkers(heats.value, file, view.state.doc));
  }, [view, heats]);
}

function useDebugger(lens: Lens, view: EditorView | undefined, file: number | undefined): void {
  const [place, breakpoints] = [lens.debugger.place.value, lens.debugger.breakpoints.value];
  useEffect(() => {
    if (!view) return;
    const current = place?.file === file ? place : undefined;
    const lines = breakpoints.flatMap(([inFile, line]) => (inFile === file ? line : []));
    debugLayer.set(view, debugLines(current?.line, lines, view.state.doc));
    if (current) reveal(view, [current]);
  }, [view, place, breakpoints, file]);
}

function useHighlights(lens: Lens, view: EditorView | undefined, file: number | undefined): void {
  const [selected, hovered] = [lens.selected.value, lens.hovered.value];
  const rangesOf = (highlight: Highlight | undefined) => highlight?.ranges.filter((range) => range.file === file) ?? [];
  useEffect(() => {
    if (!view) return;
    const className = selected?.removed ? "sl-selected sl-gone" : "sl-selected";
    selectedLayer.set(view, markRanges(rangesOf(selected), className, view.state.doc.length));
    if (!view.hasFocus) reveal(view, rangesOf(selected));
  }, [view, selected, file]);
  useEffect(() => {
    if (view) hoveredLayer.set(view, markRanges(rangesOf(hovered), "sl-hovered", view.state.doc.length));
  }, [view, hovered, file]);
}

function useJumps(lens: Lens, view: EditorView | undefined, name: string): void {
  const jump = lens.jump.value;
  useEffect(() => {
    if (!view || jump?.name !== name) return;
    const anchor = Math.min(jump.offset, view.state.doc.length);
    view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    view.focus();
    lens.jump.value = undefined;
  }, [view, jump]);
}

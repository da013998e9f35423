// What the compiler has to say about the source, as editor decorations: problems, remarks and the cost gutter.

import type { Diagnostic } from "@codemirror/lint";
import { countColumn, RangeSet, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, gutter, GutterMarker, WidgetType } from "@codemirror/view";
import { h, render } from "preact";

import type { LineCost, Message, Profile } from "../../client";
import { Prose } from "../controls/Panel";
import { withoutFlags } from "../flags";
import { describeCost, mean, plural } from "../format";
import { decorationLayer, layer, TAB_SIZE } from "./editor";

/** A line's number in the gutter. */
export interface Heat {
  file: number;
  line: number;
  amount: number;
  title: string;
}

export function writtenHeat(costs: readonly LineCost[]): Heat[] {
  return costs.map(({ file, line, cost }) => ({ file, line, amount: cost.total, title: describeCost(cost) }));
}

export function executedHeat({ lines, loops, branches }: Profile): Heat[] {
  return lines.map(({ file, line, cost, runs }) => {
    const isHere = (place: { file: number; line: number }): boolean => place.file === file && place.line === line;
    const facts = [
      `Executes ${mean(cost)} operations an invocation, in ${mean(runs)} runs`,
      ...loops
        .filter(isHere)
        .map((it) => `The loop makes ${mean(it.trips)} trips on average, and at most ${it.maxTrips}`),
      ...branches.filter(isHere).map((it) => `Neighbours part here ${Math.round(100 * it.divergence)}% of the time`),
    ];
    return { file, line, amount: cost, title: facts.join("\n") };
  });
}

class HeatMarker extends GutterMarker {
  constructor(
    private readonly heat: Heat,
    private readonly share: number,
  ) {
    super();
  }

  override toDOM(): HTMLElement {
    const { amount, title } = this.heat;
    const cell = document.createElement("div");
    cell.className = "sl-heat";
    cell.textContent =
      amount < 1 ? "<1" : amount < 999.5 ? String(Math.round(amount)) : `${Math.round(amount / 1000)}k`;
    cell.title = title;
    cell.style.setProperty("--heat", this.share.toFixed(2));
    return cell;
  }
}

export const heatLayer = layer(RangeSet.empty as RangeSet<GutterMarker>, (field) =>
  gutter({ class: "sl-heat-gutter", markers: (view) => view.state.field(field) }),
);

export function heatMarkers(heats: readonly Heat[], file: number, doc: Text): RangeSet<GutterMarker> {
  const hottest = heats.reduce((most, { amount }) => Math.max(most, amount), 1);
  const lines = heats.filter((heat) => heat.file === file && heat.amount > 0 && heat.line <= doc.lines);
  return RangeSet.of(
    lines.map((heat) => new HeatMarker(heat, Math.sqrt(heat.amount / hottest)).range(doc.line(heat.line).from)),
    true,
  );
}

export const debugLayer = decorationLayer();

/** The line that the debugger is at, and those with a breakpoint. */
export function debugLines(current: number | undefined, breakpoints: number[], doc: Text): DecorationSet {
  const marked = (lines: number[], className: string) =>
    lines
      .filter((line) => line >= 1 && line <= doc.lines)
      .map((line) => Decoration.line({ class: className }).range(doc.line(line).from));
  return Decoration.set(
    [...marked(current ? [current] : [], "sl-paused-line"), ...marked(breakpoints, "sl-breakpoint")],
    true,
  );
}

class RemarkWidget extends WidgetType {
  constructor(
    private readonly messages: string[],
    private readonly indent: number,
  ) {
    super();
  }

  override eq(other: RemarkWidget): boolean {
    return this.indent === other.indent && this.messages.join("\n") === other.messages.join("\n");
  }

  override toDOM(): HTMLElement {
    const [first = "", ...rest] = this.messages;
    const note = document.createElement("div");
    note.className = "sl-remark";
    const text = rest.length > 0 ? `${first} (and ${plural(rest.length, "more remark")})` : first;
    render(h(Prose, { text }), note);
    note.style.setProperty("--indent", String(this.indent));
    note.title = withoutFlags(this.messages.join("\n"));
    return note;
  }
}

function indentOf(line: string): number {
  return countColumn(line, TAB_SIZE, line.search(/\S|$/));
}

export const remarkLayer = decorationLayer();

/** One note under each line that has remarks. */
export function remarkWidgets(remarks: readonly Message[], file: number, doc: Text): DecorationSet {
  const byLineEnd = new Map<number, Set<string>>();
  for (const { range, message } of remarks) {
    if (range?.file !== file || range.from > doc.length) continue;
    const end = doc.lineAt(range.from).to;
    byLineEnd.set(end, (byLineEnd.get(end) ?? new Set<string>()).add(message));
  }
  const widgets = [...byLineEnd].map(([end, messages]) =>
    Decoration.widget({
      widget: new RemarkWidget([...messages], indentOf(doc.lineAt(end).text)),
      side: 1,
      block: true,
    }).range(end),
  );
  return Decoration.set(widgets, true);
}

export function lintDiagnostics(problems: readonly Message[], file: number, length: number): Diagnostic[] {
  return problems.flatMap(({ severity, message, range, labels, notes }) => {
    if (range?.file !== file) return [];
    return {
      from: Math.min(range.from, length),
      to: Math.min(range.to, length),
      severity: severity === "remark" ? "info" : severity,
      message: withoutFlags([message, ...labels.map(({ text }) => text), ...notes].join("\n")),
    };
  });
}

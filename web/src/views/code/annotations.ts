// What the compiler has to say about the source, as editor decorations: problems, remarks and the cost gutter.

import type { Diagnostic } from "@codemirror/lint";
import { countColumn, RangeSet, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, gutter, GutterMarker, WidgetType } from "@codemirror/view";
import { h, render } from "preact";

import type { LineCost, Message } from "../../client";
import { Prose } from "../controls/Panel";
import { withoutFlags } from "../flags";
import { describeCost, plural } from "../format";
import { decorationLayer, layer, TAB_SIZE } from "./editor";

class HeatMarker extends GutterMarker {
  constructor(
    private readonly cost: LineCost["cost"],
    private readonly heat: number,
  ) {
    super();
  }

  override toDOM(): HTMLElement {
    const cell = document.createElement("div");
    cell.className = "sl-heat";
    cell.textContent = this.cost.total < 1000 ? String(this.cost.total) : `${Math.round(this.cost.total / 1000)}k`;
    cell.title = describeCost(this.cost);
    cell.style.setProperty("--heat", this.heat.toFixed(2));
    return cell;
  }
}

export const heatLayer = layer(RangeSet.empty as RangeSet<GutterMarker>, (field) =>
  gutter({ class: "sl-heat-gutter", markers: (view) => view.state.field(field) }),
);

export function heatMarkers(costs: readonly LineCost[], file: number, doc: Text): RangeSet<GutterMarker> {
  const hottest = costs.reduce((most, { cost }) => Math.max(most, cost.total), 1);
  const lines = costs.filter((entry) => entry.file === file && entry.cost.total > 0 && entry.line <= doc.lines);
  return RangeSet.of(
    lines.map(({ line, cost }) => new HeatMarker(cost, Math.sqrt(cost.total / hottest)).range(doc.line(line).from)),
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

// Lays out listings and diffs as text with marks, ready for a read-only editor.

import type { Line } from "../../client";
import { plural } from "../format";
import { differingPart, type TextRange } from "./editor";

/** A piece of text that stands for an instruction as it is at a step. */
export interface Link extends TextRange {
  instruction: string;
  step: number;
  wholeLine?: boolean;
}

export interface Row {
  kind: "same" | "added" | "removed" | "blank" | "fold";
  /** For an added or removed line: it is one end of a move. */
  isMoved?: boolean;
  /** The columns that differ from the line's other version. */
  emphasis?: TextRange;
  op?: string | undefined;
  /** For a fold: the index of its first line in the diff. */
  fold?: number;
}

export interface Sheet {
  text: string;
  links: Link[];
  /** One for each line of the text, or none. */
  rows: Row[];
}

const INDENT = "  ";
const CONTEXT_LINES = 3;

class SheetWriter {
  private readonly lines: string[] = [];
  private readonly links: Link[] = [];
  private readonly rows: Row[] = [];
  private offset = 0;

  plain(text: string, row: Row): void {
    this.lines.push(text);
    this.rows.push(row);
    this.offset += text.length + 1;
  }

  /** `other` is the line's other version, where it changed. */
  line(line: Line, step: number, kind: Row["kind"], other?: string): void {
    const indent = INDENT.repeat(line.depth);
    const start = this.offset + indent.length;
    if (line.instruction) {
      this.links.push({
        from: this.offset,
        to: start + line.text.length,
        instruction: line.instruction,
        step,
        wholeLine: true,
      });
    }
    for (const { from, to, instruction } of line.marks)
      this.links.push({ from: start + from, to: start + to, instruction, step });
    const row: Row = { kind, op: line.op, isMoved: line.moved };
    if (other !== undefined) row.emphasis = changedWords(other, line.text, indent.length);
    this.plain(indent + line.text, row);
  }

  finish(): Sheet {
    return { text: this.lines.join("\n"), links: this.links, rows: this.rows };
  }
}

function changedWords(other: string, text: string, shift: number): TextRange {
  let { from, newTo: to } = differingPart(other, text);
  const inWord = (at: number): boolean => /[\w%.]/.test(text.charAt(at));
  while (inWord(from - 1)) from--;
  while (inWord(to)) to++;
  return { from: from + shift, to: to + shift };
}

export function listingSheet(lines: readonly Line[], step: number): Sheet {
  const sheet = new SheetWriter();
  for (const line of lines) sheet.line(line, step, "same");
  return sheet.finish();
}

export interface DiffLayout {
  from: number;
  to: number;
  sideBySide: boolean;
  /** Whether to show a run of unchanged lines that starts at this index. */
  isOpen: (fold: number, lines: readonly Line[]) => boolean;
}

/** One sheet for a unified diff; two with matching rows for side by side. */
export function diffSheets(lines: readonly Line[], { from, to, sideBySide, isOpen }: DiffLayout): Sheet[] {
  const left = new SheetWriter();
  const right = sideBySide ? new SheetWriter() : left;
  const sides = [...new Set([left, right])];
  const folds = foldableRuns(lines);
  for (let index = 0; index < lines.length; index++) {
    const end = folds.get(index);
    const line = lines[index];
    if (end !== undefined && !isOpen(index, lines.slice(index, end))) {
      for (const side of sides) side.plain(`⋯ ${plural(end - index, "unchanged line")}`, { kind: "fold", fold: index });
      index = end - 1;
    } else if (line?.status === "same") {
      for (const side of sides) side.line(line, side === right ? to : from, "same");
    } else if (line?.status === "changed") {
      left.line({ ...line, text: line.before ?? "", marks: [] }, from, "removed", line.text);
      right.line(line, to, "added", line.before);
    } else if (line) {
      const [side, other, step] = line.status === "added" ? [right, left, to] : [left, right, from];
      side.line(line, step, line.status);
      if (sideBySide) other.plain("", { kind: "blank" });
    }
  }
  return sides.map((side) => side.finish());
}

/** Start to end of every run of unchanged lines that is far from any change. */
function foldableRuns(lines: readonly Line[]): Map<number, number> {
  const runs = new Map<number, number>();
  let start = 0;
  const close = (end: number): void => {
    if (end - start > CONTEXT_LINES) runs.set(start, end);
  };
  lines.forEach(({ status }, index) => {
    if (status === "same") return;
    close(index - CONTEXT_LINES);
    start = index + 1 + CONTEXT_LINES;
  });
  close(lines.length);
  return runs;
}

/** The smallest link that covers a range. */
export function linkAt(links: readonly Link[], from: number, to: number): Link | undefined {
  let best: Link | undefined;
  for (const link of links) {
    if (link.from <= from && to <= link.to && (!best || link.to - link.from <= best.to - best.from)) best = link;
  }
  return best;
}

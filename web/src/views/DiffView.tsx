import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";

import type { Line, Listing } from "../client";
import { diffSheets } from "./code/sheet";
import { SheetView } from "./code/SheetView";
import { Empty, Panel } from "./controls/Panel";
import { Select } from "./controls/Select";
import { Tabs } from "./controls/Tabs";
import { count } from "./format";
import { FunctionFilter } from "./FunctionFilter";
import type { Lens } from "./lens";
import { useAnswer, useFirstAnswer } from "./query";
import { stepChoices } from "./Stepper";

interface Diff {
  from: number;
  to: number;
  listing: Listing;
}

const LAYOUTS = [
  ["unified", "Unified"],
  ["split", "Side by side"],
] as const;

/** The current step against an earlier one, matched by instruction identity. */
export function DiffView({ lens }: { lens: Lens }): JSX.Element {
  const [layout, setLayout] = useState<"unified" | "split">("unified");
  const diff = useFirstAnswer(lens, async (compilation, signal): Promise<Diff> => {
    const [from, to, name] = [lens.base.value, lens.step.value, lens.functionName.value];
    return { from, to, listing: await compilation.call("diff", [from, to, name], { signal }) };
  });
  const tools = (
    <>
      <Select<number | undefined>
        label="Compare with"
        value={lens.chosenBase.value}
        choices={[
          [undefined, "Since the step before"],
          ...stepChoices(lens).map(([step, text, group]) => [step, `Since ${text}`, group] as const),
        ]}
        onChange={(step) => (lens.chosenBase.value = step)}
      />
      <FunctionFilter lens={lens} listing={diff?.listing} />
      <span class="sl-spacer" />
      {diff && <Tally lines={diff.listing.lines} />}
      <Tabs label="Layout" look="segments" value={layout} choices={LAYOUTS} onChange={setLayout} />
    </>
  );
  return (
    <Panel lens={lens} name="diff" tools={tools}>
      {diff && <DiffBody lens={lens} diff={diff} sideBySide={layout === "split"} />}
    </Panel>
  );
}

function Tally({ lines }: { lines: readonly Line[] }): JSX.Element {
  const total = (status: Line["status"]): string =>
    count(lines.filter((line) => line.status === status && !line.moved).length);
  const moved = lines.filter((line) => line.status === "added" && line.moved).length;
  return (
    <span class="sl-tally" title="Lines added, removed and changed">
      <span class="sl-added">+{total("added")}</span> <span class="sl-removed">−{total("removed")}</span>{" "}
      <span>~{total("changed")}</span>
      {moved > 0 && ` · ${count(moved)} moved`}
    </span>
  );
}

function DiffBody({ lens, diff, sideBySide }: { lens: Lens; diff: Diff; sideBySide: boolean }): JSX.Element {
  const { from, to, listing } = diff;
  const [opened, setOpened] = useState<{ diff: Diff; folds: number[] }>();
  const folds = opened?.diff === diff ? opened.folds : [];
  const [selection, selected] = [lens.selection.value, lens.selected.value];
  const selectedBefore = useAnswer(
    lens,
    async (compilation, signal) =>
      selection && (await compilation.call("highlight", [from, selection], { signal })).instructions,
    [from, selection],
  )?.value;
  const sheets = useMemo(() => {
    const wanted = new Set(selected?.instructions);
    const isOpen = (fold: number, lines: readonly Line[]): boolean =>
      from === to || folds.includes(fold) || lines.some(({ instruction = "" }) => wanted.has(instruction));
    return diffSheets(listing.lines, { from, to, sideBySide, isOpen });
  }, [diff, sideBySide, opened, selected]);

  if (from !== to && listing.lines.every(({ status }) => status === "same")) {
    return <Empty>Nothing changed {lens.functionName.value ? "in this function " : ""}between these two steps.</Empty>;
  }
  const labels = sideBySide ? ["IR before", "IR after"] : ["Changes to the IR"];
  return (
    <div class="sl-sides" onScrollCapture={scrollTogether}>
      {sheets.map((sheet, side) => (
        <SheetView
          key={labels[side]}
          lens={lens}
          sheet={sheet}
          syntax="ir"
          label={labels[side] ?? ""}
          alsoSelected={selectedBefore}
          onUnfold={(fold) => setOpened({ diff, folds: [...folds, fold] })}
        />
      ))}
    </div>
  );
}

function scrollTogether({ target, currentTarget }: Event): void {
  const { scrollTop } = target as HTMLElement;
  for (const side of (currentTarget as HTMLElement).querySelectorAll(".cm-scroller")) {
    if (Math.abs(side.scrollTop - scrollTop) >= 1) side.scrollTop = scrollTop;
  }
}

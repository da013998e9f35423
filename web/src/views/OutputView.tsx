import type { JSX } from "preact";

import type { Format } from "../client";
import { FORMATS } from "../names";
import type { Sheet } from "./code/sheet";
import { SheetView } from "./code/SheetView";
import { Button, CopyButton } from "./controls/Button";
import { Empty, Panel } from "./controls/Panel";
import { choicesOf, Select } from "./controls/Select";
import { downloadOutput } from "./download";
import { plural } from "./format";
import type { Lens } from "./lens";
import { Messages } from "./Problems";
import { useAnswer } from "./query";

/** Lines longer than this, as `min` makes, are wrapped. */
const LONG_LINE = /^.{400}/m;

/** The current step, written in the lens's format. */
export function OutputView({ lens }: { lens: Lens }): JSX.Element {
  const [step, format] = [lens.step.value, lens.format.value];
  const answer = useAnswer(
    lens,
    async (compilation, signal) => {
      const output = await compilation.call("output", [step, format], { signal });
      const sheet: Sheet = {
        text: output.text ?? "",
        links: output.marks.map((mark) => ({ ...mark, step })),
        rows: [],
      };
      const size = (output.bytes ?? new TextEncoder().encode(output.text)).length;
      return { format, output, sheet, size };
    },
    [step, format],
  );
  // Another format's text must not stand in while the part of the compiler that writes this one arrives.
  const shown = answer?.value.format === format ? answer : undefined;
  const { output, sheet, size = 0 } = shown?.value ?? {};

  /** Asks again, because what is shown may be a moment behind. */
  function save(): void {
    const compilation = lens.result.value;
    if (compilation)
      lens.ask(
        () => downloadOutput(lens, compilation, step, format),
        () => undefined,
      );
  }

  const tools = (
    <>
      <Select<Format>
        label="Output format"
        value={format}
        choices={choicesOf(FORMATS)}
        onChange={(chosen) => (lens.format.value = chosen)}
      />
      <span class="sl-muted">{size > 0 && plural(size, "byte")}</span>
      <span class="sl-spacer" />
      {output?.text !== undefined && <CopyButton label="Copy output" text={() => output.text ?? ""} />}
      <Button label="Download output" icon="download" look="icon" disabled={size === 0} onClick={save} />
    </>
  );
  return (
    <Panel lens={lens} name="output" tools={tools}>
      {answer && !shown && <Empty>Waiting for the compiler…</Empty>}
      {shown && sheet?.text ? (
        <SheetView
          lens={lens}
          sheet={sheet}
          syntax={shown.value.format}
          label="Output"
          wrap={LONG_LINE.test(sheet.text)}
        />
      ) : (
        output && (
          <Empty>
            {output.bytes ? (
              <Button label={`Download ${output.fileName}`} icon="download" look="primary" onClick={save} />
            ) : (
              "This shader cannot be written in this format."
            )}
          </Empty>
        )
      )}
      <div class="sl-problems">
        <Messages lens={lens} messages={output?.diagnostics ?? []} onPlace={(range) => lens.jumpTo(range)} />
      </div>
    </Panel>
  );
}

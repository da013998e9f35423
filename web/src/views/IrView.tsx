import type { JSX } from "preact";

import { listingSheet } from "./code/sheet";
import { SheetView } from "./code/SheetView";
import { Button, CopyButton } from "./controls/Button";
import { Empty, Panel } from "./controls/Panel";
import { FunctionFilter } from "./FunctionFilter";
import type { Lens } from "./lens";
import { useFirstAnswer } from "./query";

interface IrViewProps {
  lens: Lens;
  /** Offers "Edit this IR". */
  onEdit?: () => void;
}

/** The IR after the current step. */
export function IrView({ lens, onEdit }: IrViewProps): JSX.Element {
  const { listing, sheet } =
    useFirstAnswer(lens, async (compilation, signal) => {
      const step = lens.step.value;
      const listing = await compilation.call("listing", [step, lens.functionName.value], { signal });
      return { listing, sheet: listingSheet(listing.lines, step) };
    }) ?? {};

  const tools = (
    <>
      <FunctionFilter lens={lens} listing={listing} />
      <span class="sl-spacer" />
      {onEdit && (
        <Button
          label="Edit this IR"
          icon="edit"
          title="Continue from this step, with its IR as the input"
          onClick={onEdit}
        />
      )}
      <CopyButton label="Copy IR" text={() => sheet?.text ?? ""} />
    </>
  );
  return (
    <Panel lens={lens} name="ir" tools={tools}>
      {sheet?.text === "" ? (
        <Empty>This function does not exist at this step.</Empty>
      ) : (
        sheet && <SheetView lens={lens} sheet={sheet} syntax="ir" label="IR" />
      )}
    </Panel>
  );
}

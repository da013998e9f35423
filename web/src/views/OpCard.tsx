import type { JSX } from "preact";

import type { OpHelp } from "../client";
import { Prose } from "./controls/Panel";

/** What the registries say about one op. */
export function OpCard({ op }: { op: OpHelp }): JSX.Element {
  return (
    <div class="sl-op">
      <div class="sl-op-head">
        <code>{op.signature}</code>
        <span class="sl-tag">{op.kind}</span>
        <span class="sl-tag">{op.registry}</span>
      </div>
      {op.help && (
        <p>
          <Prose text={op.help} />
        </p>
      )}
      <dl>
        {op.spellings.map(({ target, text }) => (
          <div key={target}>
            <dt>{target}</dt>
            <dd>
              <code>{text}</code>
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

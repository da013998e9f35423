import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { Button } from "../../views/controls/Button";
import { plural } from "../../views/format";
import { EXAMPLES } from "../examples";
import type { Draft } from "../state/drafts";
import { projectOf, titleOf } from "../state/project";
import type { DialogContentProps } from "./Dialog";

export function Gallery({ workspace, close }: DialogContentProps): JSX.Element {
  const [drafts, setDrafts] = useState(() => workspace.listDrafts());
  const [doomed, setDoomed] = useState<Draft>();
  const closing = (act: () => void) => (): void => {
    act();
    close();
  };

  function remove(draft: Draft): void {
    workspace.removeDraft(draft);
    setDrafts(drafts.filter((other) => other !== draft));
  }

  return (
    <>
      <div class="pg-cards pg-examples">
        {EXAMPLES.map(({ idea, tag, snapshot }) => (
          <button key={snapshot.title} type="button" class="pg-card" onClick={closing(() => workspace.open(snapshot))}>
            <strong>{snapshot.title}</strong> <span>{idea}</span> <span class="sl-tag">{tag}</span>
          </button>
        ))}
      </div>
      <div class="sl-actions">
        <h3>Your drafts</h3>
        <span class="sl-muted">Whatever you edit is kept in this browser.</span>
        <span class="sl-spacer" />
        <Button label="New shader" icon="plus" onClick={closing(() => workspace.create(projectOf("")))} />
      </div>
      <ul class="pg-drafts" aria-label="Your drafts">
        {drafts.map((draft) => (
          <li key={draft.key}>
            <button type="button" class="sl-link" onClick={closing(() => workspace.openDraft(draft))}>
              {titleOf(draft.snapshot)}
            </button>
            {workspace.isOpen(draft) && <span class="sl-tag">open</span>}
            <span class="sl-muted">{describe(draft)}</span>
            {doomed === draft ? (
              <Button label="Delete for good" onClick={() => remove(draft)} />
            ) : (
              <Button
                label={`Delete ${titleOf(draft.snapshot)}`}
                icon="close"
                look="icon"
                onClick={() => setDoomed(draft)}
              />
            )}
          </li>
        ))}
      </ul>
    </>
  );
}

function describe({ savedAt, snapshot }: Draft): string {
  const when = new Date(savedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const text = snapshot.request.inputs[0]?.text;
  return text === undefined ? when : `${plural(text.split("\n").length, "line")} · ${when}`;
}

import type { JSX } from "preact";

import { Button } from "../views/controls/Button";
import type { Workspace } from "./state/workspace";

export function Notices({ workspace }: { workspace: Workspace }): JSX.Element {
  const notice = workspace.notice.value;
  return (
    <aside class="pg-notices" aria-label="Notices" aria-live="polite">
      {workspace.drafts.unsaved.value.length > 0 && (
        <p class="pg-notice" data-error="true">
          Your draft is not being saved: this browser's storage is full or blocked. Nothing on screen is lost, but copy
          your text or a share link before you close the page.
        </p>
      )}
      {notice && (
        <p class="pg-notice" data-error={notice.isError ?? false}>
          {notice.text}
          {notice.action && (
            <button type="button" class="sl-link" onClick={notice.action.run}>
              {notice.action.label}
            </button>
          )}
          <Button label="Dismiss" icon="close" look="icon" onClick={() => (workspace.notice.value = undefined)} />
        </p>
      )}
    </aside>
  );
}

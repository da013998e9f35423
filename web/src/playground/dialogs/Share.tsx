import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { messageOf } from "../../client/crash";
import { unstoredImages } from "../../share/preview";
import { CopyButton } from "../../views/controls/Button";
import { plural } from "../../views/format";
import type { Workspace } from "../state/workspace";
import type { DialogContentProps } from "./Dialog";

function useLink(workspace: Workspace): { link?: string; error?: string } {
  const [answer, setAnswer] = useState({});
  useEffect(() => {
    workspace.link().then(
      (link) => setAnswer({ link }),
      (error) => setAnswer({ error: messageOf(error) }),
    );
  }, [workspace.project.value]);
  return answer;
}

export function Share({ workspace }: DialogContentProps): JSX.Element {
  const { link, error } = useLink(workspace);
  const leftOut = unstoredImages(workspace.lens.scene, "A link or a draft");
  if (error) return <p role="alert">{error} Send its files instead.</p>;
  return (
    <>
      <p>
        The link holds the source, the options, the passes, what you have selected and the preview's settings. Nothing
        is uploaded.
      </p>
      {leftOut && <p role="alert">{leftOut}</p>}
      <div class="pg-copy-row">
        <input
          class="sl-input"
          aria-label="Share link"
          readOnly
          value={link ?? ""}
          onFocus={({ currentTarget }) => currentTarget.select()}
        />
        <CopyButton label="Copy link" look="primary" text={() => link ?? workspace.link()} />
      </div>
      <p class="sl-muted">{plural(link?.length ?? 0, "character")}</p>
    </>
  );
}

export function CrashLink({ workspace }: { workspace: Workspace }): JSX.Element {
  const { link, error } = useLink(workspace);
  if (!link) return <span>{error}</span>;
  return (
    <>
      <a class="sl-link" href={link} target="_blank">
        A link that reproduces it
      </a>
      <CopyButton label="Copy link" text={() => link} />
    </>
  );
}

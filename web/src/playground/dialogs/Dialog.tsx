import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { Button } from "../../views/controls/Button";
import type { Workspace } from "../state/workspace";

export interface DialogContentProps {
  workspace: Workspace;
  close: () => void;
}

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** Modal for as long as it is mounted. */
export function Dialog({ title, onClose, children }: DialogProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing it, unlike removing it, gives the focus back to what opened it.
    return () => element?.close();
  }, []);
  return (
    <dialog
      class="pg-dialog"
      aria-label={title}
      ref={dialog}
      onClose={onClose}
      onMouseDown={({ target }) => target === dialog.current && onClose()}
    >
      <div class="pg-dialog-head">
        <h2>{title}</h2>
        <Button label="Close" icon="close" look="icon" onClick={onClose} />
      </div>
      <div class="pg-dialog-body">{children}</div>
    </dialog>
  );
}

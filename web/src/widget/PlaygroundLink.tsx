import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { messageOf } from "../client/crash";
import { linkFragment } from "../share/link";
import { unstoredImages } from "../share/preview";
import { IR_PANELS, PICTURE_PANELS } from "../share/snapshot";
import type { Lens } from "../views";
import { Icon } from "../views/controls/Icon";
import type { Pane } from "./settings";

/** A link to the playground with what is on screen. */
export function PlaygroundLink({
  lens,
  pane,
  playground,
}: {
  lens: Lens;
  pane: Pane;
  playground: string;
}): JSX.Element {
  const compiled = lens.latest.value?.request;
  const view = lens.view();
  const [link, setLink] = useState<{ href?: string; title?: string }>();
  // The clock runs on unnoticed, so the link is made again as the reader comes to it.
  const [approaches, setApproaches] = useState(0);
  const approach = (): void => setApproaches(approaches + 1);
  const settled = JSON.stringify({
    ...view,
    preview: { ...view.preview, time: view.preview?.paused && view.preview.time },
  });
  useEffect(() => {
    const { whole } = lens;
    if (!compiled || !whole) return undefined;
    const [panel, picture] = [IR_PANELS.find((it) => it === pane), PICTURE_PANELS.find((it) => it === pane)];
    return lens.ask(
      () =>
        linkFragment({ ...whole, ...view, panel, picture }).then(
          (fragment) => ({ href: playground + fragment }),
          (error: unknown) => ({ title: messageOf(error) }),
        ),
      setLink,
    );
  }, [compiled, settled, pane, playground, approaches]);
  return (
    <a
      class="sl-button sl-button-quiet"
      target="_blank"
      rel="noopener"
      title={unstoredImages(lens.scene, "The link")}
      onPointerEnter={approach}
      onFocus={approach}
      {...link}
    >
      <Icon name="link" />
      Open in playground
    </a>
  );
}

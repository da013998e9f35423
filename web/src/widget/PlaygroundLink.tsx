import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { messageOf } from "../client/crash";
import { linkFragment } from "../share/link";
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
  const request = lens.latest.value?.request;
  const { step, format } = lens.view.value;
  const [link, setLink] = useState<{ href?: string; title?: string }>();
  useEffect(() => {
    if (!request) return undefined;
    const panel = pane === "output" || pane === "preview" ? undefined : pane;
    return lens.ask(
      () =>
        linkFragment({ request, step, format, panel }).then(
          (fragment) => ({ href: playground + fragment }),
          (error: unknown) => ({ title: messageOf(error) }),
        ),
      setLink,
    );
  }, [request, step, format, pane, playground]);
  return (
    <a class="sl-button sl-button-quiet" target="_blank" rel="noopener" {...link}>
      <Icon name="link" />
      Open in playground
    </a>
  );
}

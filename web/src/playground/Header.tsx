import { effect } from "@preact/signals";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import * as v from "valibot";

import logo from "../../icon.svg";
import { Button, FileButton } from "../views/controls/Button";
import { Icon } from "../views/controls/Icon";
import { Dialog } from "./dialogs/Dialog";
import { Downloads } from "./dialogs/Downloads";
import { Embed } from "./dialogs/Embed";
import { Gallery } from "./dialogs/Gallery";
import { OpReference } from "./dialogs/OpReference";
import { Share } from "./dialogs/Share";
import { picked } from "./state/files";
import { preference } from "./state/storage";
import type { Workspace } from "./state/workspace";

const DIALOGS = { Examples: Gallery, "Op reference": OpReference, Download: Downloads, Embed, Share };

/** Empty to follow the system. */
const theme = preference("theme", v.picklist(["", "light", "dark"]), "");
effect(() => void (document.documentElement.style.colorScheme = theme.value));

/** Going back to the system's theme goes back to following it. */
function switchTheme(): void {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  theme.value = theme.value === opposite ? "" : opposite;
}

export function Header({ workspace }: { workspace: Workspace }): JSX.Element {
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const Content = open && DIALOGS[open];
  const close = (): void => setOpen(undefined);
  return (
    <header class="pg-header">
      <h1>
        <img src={logo} alt="" width={22} height={22} />
        <span>shaderlens</span>
      </h1>
      <p class="pg-tagline">Paste a shader. Step through its passes. Take it away in any language.</p>
      <nav aria-label="Playground">
        <Button label="Examples" icon="grid" onClick={() => setOpen("Examples")} />
        <FileButton label="Open" look="quiet" multiple onFiles={(files) => workspace.openFiles(picked(files))} />
        <Button label="Op reference" icon="book" look="quiet" onClick={() => setOpen("Op reference")} />
        <a class="sl-button sl-button-quiet" href="./tour.html">
          <Icon name="flag" />
          <span class="sl-label">Tour</span>
        </a>
        <Button label="Download" icon="download" look="quiet" onClick={() => setOpen("Download")} />
        <Button label="Embed" icon="code" look="quiet" onClick={() => setOpen("Embed")} />
        <Button label="Share" icon="link" look="primary" onClick={() => setOpen("Share")} />
        <Button label="Switch between light and dark" icon="theme" look="icon" onClick={switchTheme} />
      </nav>
      {Content && (
        <Dialog title={open} onClose={close}>
          <Content workspace={workspace} close={close} />
        </Dialog>
      )}
    </header>
  );
}

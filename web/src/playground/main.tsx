import "../views/views.css";
import "../views/value/value.css";
import "./styles/page.css";
import "./styles/panes.css";
import "./styles/dialogs.css";

import { effect } from "@preact/signals";
import { render } from "preact";

import { Client } from "../client";
import { startSmall } from "../client/shared-wasm";
import { keepOffline, watchForRelease } from "../offline/register";
import { Lens } from "../views";
import { App } from "./App";
import { OPENING_EXAMPLE } from "./examples";
import { Workspace } from "./state/workspace";

const BACKGROUND_DELAY_MS = 500;

const fetchTheRest = location.hash ? undefined : startSmall();
const client = new Client();
// The interpreter's jobs are long, and mostly abandoned for a compilation that needs their processor.
const [background, analyst] = [new Client({ graceMs: 10 }), new Client({ graceMs: 10 })];
const workspace = new Workspace(new Lens({ client, background, analyst }), client);

void workspace.start(OPENING_EXAMPLE.snapshot).then(() => render(<App workspace={workspace} />, document.body));

watchForRelease(() => {
  workspace.notice.value = {
    text: "A new release is ready.",
    action: { label: "Reload", run: () => location.reload() },
  };
});

// The rest of the compiler, and storing the whole site, would compete with what the first result needs.
effect(function (this: { dispose(): void }) {
  if (workspace.lens.status.value.kind === "compiling") return;
  this.dispose();
  setTimeout(() => {
    fetchTheRest?.();
    keepOffline();
  }, BACKGROUND_DELAY_MS);
});

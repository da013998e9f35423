import "../views/views.css";
import "../views/value/value.css";
import "./styles/page.css";
import "./styles/panes.css";
import "./styles/dialogs.css";

import { render } from "preact";

import { Client } from "../client";
import { keepOffline } from "../offline/register";
import { Lens } from "../views";
import { App } from "./App";
import { OPENING_EXAMPLE } from "./examples";
import { Workspace } from "./state/workspace";

const client = new Client();
const workspace = new Workspace(new Lens({ client, background: new Client(), analyst: new Client() }), client);

void workspace.start(OPENING_EXAMPLE.snapshot).then(() => render(<App workspace={workspace} />, document.body));

keepOffline(() => {
  workspace.notice.value = {
    text: "A new release is ready.",
    action: { label: "Reload", run: () => location.reload() },
  };
});

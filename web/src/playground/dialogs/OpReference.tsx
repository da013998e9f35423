import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { Select } from "../../views/controls/Select";
import { plural } from "../../views/format";
import { OpCard } from "../../views/OpCard";
import type { DialogContentProps } from "./Dialog";

/** Every op of every registry. */
export function OpReference({ workspace }: DialogContentProps): JSX.Element {
  const ops = workspace.lens.catalog.value?.ops ?? [];
  const [query, setQuery] = useState("");
  const [registry, setRegistry] = useState<string>();
  const wanted = query.trim().toLowerCase();
  const found = ops
    .filter((op) => (registry ?? op.registry) === op.registry)
    .filter((op) =>
      [op.signature, op.help, ...op.spellings.map(({ text }) => text)].join("\n").toLowerCase().includes(wanted),
    )
    .sort((a, b) => Number(b.name === wanted) - Number(a.name === wanted));
  const registries = [...new Set(ops.map((op) => op.registry))];
  return (
    <>
      <div class="pg-copy-row">
        <input
          class="sl-input"
          type="search"
          aria-label="Search the ops"
          placeholder="Search by name, meaning or spelling"
          autofocus
          onInput={({ currentTarget }) => setQuery(currentTarget.value)}
        />
        <Select<string | undefined>
          label="Registry"
          value={registry}
          choices={[[undefined, "All registries"], ...registries.map((name) => [name, name] as const)]}
          onChange={setRegistry}
        />
        <span class="sl-muted">{plural(found.length, "op")}</span>
      </div>
      <ul class="pg-ops" aria-label="Ops" tabIndex={0}>
        {found.map((op) => (
          <li key={`${op.registry} ${op.name}`}>
            <OpCard op={op} />
          </li>
        ))}
      </ul>
    </>
  );
}

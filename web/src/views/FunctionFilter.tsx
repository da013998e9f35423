import type { JSX } from "preact";

import type { Listing } from "../client";
import { Select } from "./controls/Select";
import type { Lens } from "./lens";

export function FunctionFilter({ lens, listing }: { lens: Lens; listing: Listing | undefined }): JSX.Element {
  const chosen = lens.functionName.value;
  const names = new Set([...(listing?.functions ?? []), ...(chosen ? [chosen] : [])]);
  return (
    <Select<string | undefined>
      label="Function"
      value={chosen}
      choices={[[undefined, "All functions"], ...[...names].map((name) => [name, name] as const)]}
      onChange={(name) => (lens.functionName.value = name)}
    />
  );
}

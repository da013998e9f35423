// The HTML that puts a shader into someone's page.

import type { Language, Options } from "../client";
import { toJson } from "../share/snapshot";
import type { View } from "../share/view";
import { withUnixLineEnds } from "../views/request";
import { type Attributes, VIEW_ATTRIBUTES } from "./attributes";
import { withoutMargins } from "./source";

export interface Embedding {
  source: string;
  name: string;
  language?: Language | undefined;
  passes: string;
  panes: readonly string[];
  view: View;
  /** Those that have no field above. */
  options: Options;
}

const entity = (character: string): string => `&#${character.charCodeAt(0)};`;
const escapeText = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const escapeAttribute = (text: string): string => escapeText(text).replace(/['>\n]/g, entity);

/** In Markdown a blank line would end the HTML, a fence would start a code block, and tabs may become spaces. */
function escapeSource(source: string): string {
  return escapeText(source)
    .replace(/\n(?=[ \t]*\n)/g, entity)
    .replace(/\t|`(?=``)|~(?=~~)/g, entity);
}

function attributesOf(view: View): Attributes {
  const written = (Object.keys(VIEW_ATTRIBUTES) as (keyof View)[]).map((field) => {
    const value = view[field];
    return [VIEW_ATTRIBUTES[field], typeof value === "object" ? toJson(value) : value?.toString()] as const;
  });
  return Object.fromEntries(written);
}

export function embedSnippet({ source, name, language, passes, panes, view, options }: Embedding): string {
  const whole = withUnixLineEnds(source).trimEnd();
  const text = withoutMargins(whole);
  // Places in the source count from its start.
  const selection = text === whole || view.selection?.kind === "instruction" ? view.selection : undefined;
  const others = JSON.stringify(options);
  const attributes: Attributes = {
    name,
    language,
    passes,
    panes: panes.join(" "),
    ...attributesOf({ ...view, selection }),
    options: others === "{}" ? undefined : others,
  };
  const written = Object.entries<string | undefined>(attributes).flatMap(([attribute, value]) => {
    if (value === undefined) return [];
    const escaped = escapeAttribute(value);
    return escaped.includes('"') ? ` ${attribute}='${escaped}'` : ` ${attribute}="${escaped}"`;
  });
  // Markdown leaves a <div> alone, but takes an element that it does not know for part of a paragraph.
  return `<script type="module" src="${escapeText(new URL("widget.js", document.baseURI).href)}"></script>
<div>
<shader-lens${written.join("")}>
<pre>
${escapeSource(text)}
</pre>
</shader-lens>
</div>
`;
}

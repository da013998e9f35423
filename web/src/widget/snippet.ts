// The HTML that puts a shader into someone's page.

import type { Format, Language, Options } from "../client";
import type { StepName } from "../views/steps";

export interface Embedding {
  source: string;
  name: string;
  language?: Language | undefined;
  passes: string;
  step?: StepName | undefined;
  panes: readonly string[];
  format?: Format | undefined;
  /** Those that have no field above. */
  options: Options;
}

const escapeText = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const escapeAttribute = (text: string): string => escapeText(text).replaceAll("'", "&#39;");

export function embedSnippet({ source, name, language, passes, step, panes, format, options }: Embedding): string {
  const others = JSON.stringify(options);
  const attributes = {
    name,
    language,
    passes,
    step,
    panes: panes.join(" "),
    format,
    options: others === "{}" ? undefined : others,
  };
  const written = Object.entries(attributes).flatMap(([attribute, value]) => {
    if (value === undefined) return [];
    const text = escapeAttribute(String(value));
    return text.includes('"') ? ` ${attribute}='${text}'` : ` ${attribute}="${text}"`;
  });
  return `<script type="module" src="${escapeText(new URL("widget.js", document.baseURI).href)}"></script>
<shader-lens${written.join("")}>
<pre>
${escapeText(source.trimEnd())}
</pre>
</shader-lens>
`;
}

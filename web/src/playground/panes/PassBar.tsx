import type { JSX } from "preact";

import type { Feed, FeedKind, ProjectPass } from "../../client";
import { FILTERS, MEDIA_KINDS, tabName, WRAPS } from "../../names";
import { isDrawn } from "../../player/passes";
import { type Choice, choicesOf, Select } from "../../views/controls/Select";
import { withOptions } from "../state/project";
import { withFeed } from "../state/tabs";
import type { Workspace } from "../state/workspace";

const CHANNELS = [0, 1, 2, 3].map((number) => `iChannel${number}`);

/** What is compiled of the open text: a pass with its channels, or a function of a library. */
export function PassBar({ workspace }: { workspace: Workspace }): JSX.Element | null {
  const { lens } = workspace;
  const { request, projectPasses } = workspace.project.value;
  const [passes, current] = [lens.project.passes.value, lens.project.current.value];
  const pass = projectPasses?.find(({ name }) => name === current);
  if (pass) return <Channels workspace={workspace} pass={pass} />;
  if (passes.length > 1) {
    return (
      <div class="pg-pass-bar">
        <Select
          label="Pass of the filter"
          captioned
          value={current}
          choices={passes.map(({ name, target }) => [name, `${name}, to ${target?.name ?? "the picture"}`])}
          onChange={(name) => (lens.pass.value = name)}
        />
      </div>
    );
  }
  const [functions, drawn] = [lens.result.value?.summary.functions ?? [], request.options?.function];
  if (functions.length === 0 && drawn === undefined) return null;
  const names = drawn === undefined || functions.includes(drawn) ? functions : [drawn, ...functions];
  return (
    <div class="pg-pass-bar">
      <Select<string | undefined>
        label="Function to draw"
        captioned
        value={drawn}
        choices={[[undefined, "None: port the library"], ...names.map((name) => [name, name] as const)]}
        onChange={(name) => workspace.adjust((project) => withOptions(project, { function: name }))}
      />
    </div>
  );
}

const sourceName = (feed: Feed): string => (isDrawn(feed) ? tabName(feed.source) : (MEDIA_KINDS[feed.kind] ?? ""));

function Channels({ workspace, pass }: { workspace: Workspace; pass: ProjectPass }): JSX.Element {
  const feedOf = (texture: string): Feed | undefined => pass.feeds.find((feed) => feed.texture === texture);
  const summary = CHANNELS.flatMap((texture, number) => {
    const feed = feedOf(texture);
    return feed ? `${number}: ${sourceName(feed)}` : [];
  });
  return (
    <details class="pg-pass-bar">
      <summary>
        Channels of {tabName(pass.name)} <span class="sl-muted">{summary.join(" · ") || "none chosen"}</span>
      </summary>
      {CHANNELS.map((texture) => (
        <Channel
          key={texture}
          texture={texture}
          feed={feedOf(texture)}
          passes={workspace.project.value.projectPasses ?? []}
          onChange={(feed) => workspace.edit((project) => withFeed(project, pass.name, texture, feed))}
        />
      ))}
    </details>
  );
}

interface ChannelProps {
  texture: string;
  feed: Feed | undefined;
  passes: ProjectPass[];
  onChange: (feed: Feed | undefined) => void;
}

function Channel({ texture, feed, passes, onChange }: ChannelProps): JSX.Element {
  const targets = new Set([
    ...passes.flatMap(({ target }) => target?.name ?? []),
    ...(feed && isDrawn(feed) ? [feed.source] : []),
  ]);
  const choices: Choice<string | undefined>[] = [
    [undefined, "Not chosen"],
    ...[...targets].map((name) => [name, tabName(name)] as const),
    ...choicesOf(MEDIA_KINDS),
  ];

  function choose(chosen: string | undefined): void {
    if (chosen === undefined) return onChange(undefined);
    const usual = { texture, vflip: true, srgb: false };
    if (!targets.has(chosen)) {
      const sampling = chosen === "keyboard" ? ({ filter: "nearest", wrap: "clamp" } as const) : undefined;
      return onChange({
        ...usual,
        kind: chosen as FeedKind,
        source: "",
        filter: "mipmap",
        wrap: "repeat",
        ...sampling,
      });
    }
    const isCube = passes.some(({ target, role }) => target?.name === chosen && role === "cubemap");
    onChange({ ...usual, kind: isCube ? "cube-buffer" : "buffer", source: chosen, filter: "linear", wrap: "clamp" });
  }

  const flag = (of: Feed, field: "vflip" | "srgb", text: string): JSX.Element => (
    <label class="sl-check">
      <input
        type="checkbox"
        aria-label={`${text} of ${texture}`}
        checked={of[field]}
        onChange={() => onChange({ ...of, [field]: !of[field] })}
      />
      {text}
    </label>
  );
  return (
    <div class="sl-actions">
      <code>{texture}</code>
      <Select
        label={`Source of ${texture}`}
        value={feed && (isDrawn(feed) ? feed.source : feed.kind)}
        choices={choices}
        onChange={choose}
      />
      {feed && (
        <>
          <Select
            label={`Filter of ${texture}`}
            value={feed.filter}
            choices={choicesOf(FILTERS)}
            onChange={(filter) => onChange({ ...feed, filter })}
          />
          <Select
            label={`Wrap of ${texture}`}
            value={feed.wrap}
            choices={choicesOf(WRAPS)}
            onChange={(wrap) => onChange({ ...feed, wrap })}
          />
          {!isDrawn(feed) && feed.kind !== "keyboard" && [flag(feed, "vflip", "Flip"), flag(feed, "srgb", "sRGB")]}
        </>
      )}
    </div>
  );
}

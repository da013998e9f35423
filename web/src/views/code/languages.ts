// Highlighting for every language that is read or written. They are all close enough to C to share one tokenizer.

import { LanguageSupport, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import { tagHighlighter, tags } from "@lezer/highlight";

import type { Format, Language } from "../../client";

export type Syntax = Language | Format | "rules";

interface Grammar {
  lineComment: string;
  keywords: Set<string>;
  types: RegExp;
  /** Tried before names and numbers. */
  special?: [RegExp, string][];
}

interface TokenState {
  inComment: boolean;
}

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

const CONTROL = "if else for while do switch case default break continue return discard struct const";
const DIRECTIVE: [RegExp, string] = [/^#\s*\w+/, "meta"];
const ATTRIBUTE: [RegExp, string] = [/^@\w+/, "meta"];

const GLSL: Grammar = {
  lineComment: "//",
  keywords: words(`${CONTROL} in out inout uniform buffer shared attribute varying layout precision highp mediump lowp
    flat smooth noperspective centroid invariant readonly writeonly restrict coherent volatile`),
  types:
    /^(void|bool|u?int|float|double|[biud]?vec[234]|d?mat[234](x[234])?|[iu]?(sampler|texture|image)(\dD|Cube)\w*|sampler)$/,
  special: [DIRECTIVE, [/^(gl_\w+|i(Resolution|Time(Delta)?|Frame(Rate)?|Mouse|Date|Channel\w+))\b/, "atom"]],
};

const WGSL: Grammar = {
  lineComment: "//",
  keywords: words(`${CONTROL} fn let var override alias loop continuing enable requires diagnostic const_assert`),
  types:
    /^(bool|[iuf](16|32|64)|vec[234][fiuh]?|mat[234]x[234][fh]?|array|atomic|ptr|sampler(_comparison)?|texture_\w+)$/,
  special: [ATTRIBUTE],
};

const HLSL_AND_MSL: Grammar = {
  lineComment: "//",
  keywords: words(`${CONTROL} static cbuffer register typedef using namespace template in out inout groupshared
    constant constexpr device thread threadgroup kernel vertex fragment`),
  types:
    /^(void|(packed_)?(bool|u?int|float|half)([1-4](x[1-4])?)?|(RW)?(Texture|ByteAddressBuffer)\w*|SamplerState|texture\dd|sampler)$/,
  special: [DIRECTIVE],
};

const IR: Grammar = {
  lineComment: "//",
  keywords: words(`${CONTROL} fn loop continuing yield fragment global override entry version exact fast`),
  types: WGSL.types,
  special: [[/^%[\w.]+/, "variableName.special"], ATTRIBUTE, [/^#.*/, "comment"]],
};

const NNEF: Grammar = {
  lineComment: "#",
  keywords: words("version extension fragment graph for in yield if else"),
  types: /^(tensor|scalar|integer|logical|string)$/,
};

const DATA: Grammar = { lineComment: "//", keywords: words("digraph subgraph node edge null"), types: /^$/ };

const NUMBER = /^(0x[\da-f.]+(p[+-]?\d+)?|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?)[a-z]{0,2}/i;

function blockComment(stream: StringStream, state: TokenState): string {
  state.inComment = !stream.match(/^.*?\*\//);
  if (state.inComment) stream.skipToEnd();
  return "comment";
}

function nameToken(grammar: Grammar, stream: StringStream): string | null {
  const name = stream.current();
  if (name === "true" || name === "false") return "atom";
  if (grammar.keywords.has(name)) return "keyword";
  if (grammar.types.test(name)) return "typeName";
  return stream.match(/^\s*\(/, false) ? "variableName.function" : null;
}

function token(grammar: Grammar, stream: StringStream, state: TokenState): string | null {
  if (state.inComment || stream.match("/*")) return blockComment(stream, state);
  if (stream.eatSpace()) return null;
  if (stream.match(grammar.lineComment)) {
    stream.skipToEnd();
    return "comment";
  }
  const special = grammar.special?.find(([pattern]) => stream.match(pattern));
  if (special) return special[1];
  if (stream.match(/^("([^"\\]|\\.)*"|'[^']*')/)) return "string";
  if (stream.match(NUMBER)) return "number";
  if (stream.match(/^[\p{L}_][\p{L}\p{N}_]*/u)) return nameToken(grammar, stream);
  stream.next();
  return null;
}

const highlighter = syntaxHighlighting(
  tagHighlighter([
    { tag: tags.comment, class: "tok-comment" },
    { tag: tags.keyword, class: "tok-keyword" },
    { tag: tags.typeName, class: "tok-type" },
    { tag: [tags.number, tags.atom], class: "tok-number" },
    { tag: tags.string, class: "tok-string" },
    { tag: tags.meta, class: "tok-meta" },
    { tag: tags.function(tags.variableName), class: "tok-call" },
    { tag: tags.special(tags.variableName), class: "tok-value" },
  ]),
);

function define(grammar: Grammar): LanguageSupport {
  const language = StreamLanguage.define<TokenState>({
    startState: () => ({ inComment: false }),
    token: (stream, state) => token(grammar, stream, state),
    languageData: { commentTokens: { line: grammar.lineComment } },
  });
  return new LanguageSupport(language, highlighter);
}

const glsl = define(GLSL);
const native = define(HLSL_AND_MSL);
const ir = define(IR);
const nnef = define(NNEF);
const data = define(DATA);

export const SYNTAXES: Record<Syntax, LanguageSupport> = {
  glsl,
  shadertoy: glsl,
  wgsl: define(WGSL),
  hlsl: native,
  msl: native,
  ir,
  rules: ir,
  nnef,
  "nnef-tract": nnef,
  onnx: nnef,
  spirv: data,
  json: data,
  dot: data,
  reflection: data,
};

// Splits the compiler into a core and parts. `src/client/bodies.ts` has the format, and puts them together again.

import { encodePart, leb128, readBodies, withBodies } from "../src/client/bodies.ts";
import { type Functions, readFunctions } from "./functions.ts";
import { PARTS } from "./parts.ts";

/** The linker gives equal functions one name, so a short one may be anyone's. */
const SHORT_BYTES = 400;

const [NO_LOCALS, UNREACHABLE, END, CALL, I32_CONST] = [0x00, 0x00, 0x0b, 0x10, 0x41];

/** All that some functions call, themselves included, but for those that `passes` refuses. */
function reach({ callees }: Functions, roots: Iterable<number>, passes: (index: number) => boolean): Set<number> {
  const reached = new Set([...roots].filter(passes));
  // The set grows while it is walked.
  for (const index of reached) for (const callee of callees[index] ?? []) if (passes(callee)) reached.add(callee);
  return reached;
}

/**
 * The core has the `opening` functions. The first part has the others that belong to none of `PARTS`, and those follow.
 * `named` is the same module with its name section.
 */
export function split(
  whole: Uint8Array,
  named: Uint8Array,
  opening: Set<number>,
): { core: Uint8Array; parts: Uint8Array[] } {
  const [functions, bodies, patterns] = [readFunctions(named), readBodies(whole), Object.values(PARTS)];
  const missPart = functions.exports.get("missPart");
  if (missPart === undefined || readBodies(named).some((body, index) => body.length !== bodies[index]?.length))
    throw new Error("web/wasm is not from one run of scripts/build-wasm");

  const matched = bodies.map((_, index) => patterns.findIndex((pattern) => pattern.test(functions.names[index] ?? "")));
  const isFree = (index: number): boolean => matched[index] === -1;
  const isShort = (index: number): boolean => (bodies[index]?.length ?? 0) < SHORT_BYTES;
  const entries = [...functions.exports.values(), ...functions.tabled];
  const roots = entries.filter((index) => isFree(index) || (isShort(index) && functions.callees[index]?.size === 0));
  const common = reach(functions, roots, (index) => isFree(index) || isShort(index));
  const reporting = reach(functions, [missPart], () => true);
  const stays = (index: number): boolean => opening.has(index) || reporting.has(index);
  const special = patterns.map((_, part) => {
    const own = [...matched.keys()].filter((index) => matched[index] === part);
    const fits = (index: number): boolean => matched[index] === part || isFree(index) || isShort(index);
    return reach(functions, own, (index) => !common.has(index) && fits(index));
  });
  const members = [common, ...special].map((held) => new Set([...held].filter((index) => !stays(index))));
  const stubbed = bodies.map((body, index) => {
    // A function that several parts hold is called only by those, so any of them will do.
    const part = members.findIndex((held) => held.has(index));
    if (part === -1) return body;
    return Uint8Array.from([
      NO_LOCALS,
      I32_CONST,
      part,
      CALL,
      ...leb128(functions.imported + missPart),
      UNREACHABLE,
      END,
    ]);
  });
  return {
    core: withBodies(whole, stubbed),
    parts: members.map((held) => encodePart(bodies.map((body, index) => (held.has(index) ? body : new Uint8Array())))),
  };
}

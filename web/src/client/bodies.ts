// The function bodies of a wasm module. The site's core has a stub for each function that is left to a part, and a
// part is a module with one custom section: a list of bodies like a code section's, empty where it has none to give.

const HEADER = [0x00, 0x61, 0x73, 0x6d, 0x01, 0x00, 0x00, 0x00];
const [CUSTOM_SECTION, CODE_SECTION] = [0, 10];
const NO_NAME = 0;

export function leb128(number: number): number[] {
  return number < 0x80 ? [number] : [(number & 0x7f) | 0x80, ...leb128(number >>> 7)];
}

export class Cursor {
  constructor(
    private readonly bytes: Uint8Array,
    public position = 0,
  ) {}

  number(): number {
    const byte = this.bytes[this.position++];
    if (byte === undefined) throw new Error("the wasm is cut short");
    return byte < 0x80 ? byte : (byte & 0x7f) + 0x80 * this.number();
  }

  /** Bytes with their count before them. */
  sized(): Uint8Array {
    const size = this.number();
    return this.bytes.subarray(this.position, (this.position += size));
  }

  list(): Uint8Array[] {
    return Array.from({ length: this.number() }, () => this.sized());
  }
}

function findSection(module: Uint8Array, id: number): { start: number; end: number; content: Uint8Array } {
  for (const cursor = new Cursor(module, HEADER.length); ;) {
    const start = cursor.position;
    const [found, content] = [cursor.number(), cursor.sized()];
    if (found === id) return { start, end: cursor.position, content };
  }
}

function concatenate(chunks: ArrayLike<number>[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(chunks.reduce((sum, { length }) => sum + length, 0));
  let position = 0;
  for (const chunk of chunks) {
    whole.set(chunk, position);
    position += chunk.length;
  }
  return whole;
}

function encodeList(bodies: Uint8Array[]): Uint8Array {
  return concatenate([leb128(bodies.length), ...bodies.flatMap((body) => [leb128(body.length), body])]);
}

export function readBodies(module: Uint8Array): Uint8Array[] {
  return new Cursor(findSection(module, CODE_SECTION).content).list();
}

export function withBodies(module: Uint8Array, bodies: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const [{ start, end }, list] = [findSection(module, CODE_SECTION), encodeList(bodies)];
  return concatenate([module.subarray(0, start), [CODE_SECTION], leb128(list.length), list, module.subarray(end)]);
}

export function encodePart(bodies: Uint8Array[]): Uint8Array {
  const list = encodeList(bodies);
  return concatenate([HEADER, [CUSTOM_SECTION], leb128(list.length + 1), [NO_NAME], list]);
}

/** The module with a part's functions in place of their stubs. */
export function withPart(module: Uint8Array, part: Uint8Array): Uint8Array<ArrayBuffer> {
  const given = new Cursor(findSection(part, CUSTOM_SECTION).content, 1).list();
  const bodies = readBodies(module).map((body, index) => (given[index]?.length ? given[index] : body));
  return withBodies(module, bodies);
}

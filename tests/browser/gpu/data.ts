// Seeded inputs, the same in every run.

/** Numbers from 0 up to 1, by a linear congruential generator. */
function random(seed: number): () => number {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** Any bits, after the values at which integer arithmetic goes wrong. */
export function words(count: number, seed = 1): Uint32Array {
  const edges = [0, 1, 0x7fffffff, 0x80000000, 0xffffffff, 31, 32, 0x80000000];
  const next = random(seed);
  const half = () => Math.floor(next() * 2 ** 16);
  return Uint32Array.from({ length: count }, (_, at) => edges[at] ?? half() * 2 ** 16 + half());
}

/** Floats between -4 and 4. */
export function numbers(count: number, seed = 2): Float32Array {
  const next = random(seed);
  return Float32Array.from({ length: count }, () => 8 * next() - 4);
}

export function bytes(count: number, seed = 3): Uint8Array {
  const next = random(seed);
  return Uint8Array.from({ length: count }, () => 256 * next());
}

/** A smooth, opaque RGBA picture with no symmetry, so that a flip or a swap shows and rounding does not. */
export function picture(phase: number): { size: [number, number]; data: Uint8Array } {
  const side = 32;
  const data = Uint8Array.from({ length: 4 * side * side }, (_, at) => {
    const [channel, x, y] = [at % 4, (at >> 2) % side, Math.floor(at / 4 / side)];
    const angle = (2 * Math.PI * ((channel - 1) * x + (channel === 2 ? 2 : 1) * y)) / side;
    return channel === 3 ? 255 : 128 + 120 * Math.sin(angle + phase + channel);
  });
  return { size: [side, side], data };
}

/** The places at which two lists of floats differ by more than `tolerance`, which grows with values above 1. */
export function mismatches(expected: ArrayLike<number>, actual: ArrayLike<number>, tolerance: number): string[] {
  if (expected.length !== actual.length) return [`${actual.length} numbers, not ${expected.length}`];
  return Array.from(expected).flatMap((wanted, at) => {
    const isClose = Math.abs(wanted - actual[at]!) <= tolerance * Math.max(1, Math.abs(wanted));
    return isClose || Object.is(wanted, actual[at]) ? [] : [`[${at}] is ${actual[at]}, not ${wanted}`];
  });
}

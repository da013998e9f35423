// Numbers and names as the user reads them.

import type { Cost, Format, Step } from "../client";
import { FORMATS } from "../names";

/** `toLocaleString` would make one of these for every call. */
const COUNT_FORMAT = new Intl.NumberFormat("en");

export function count(value: number): string {
  return COUNT_FORMAT.format(value);
}

/** A mean of counts: three digits, or all of its whole part. */
export function mean(value: number): string {
  return count(value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
}

export function plural(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

export function signed(change: number): string {
  return change === 0 ? "±0" : `${change > 0 ? "+" : "−"}${mean(Math.abs(change))}`;
}

export function duration(millis: number): string {
  if (millis >= 1000) return `${(millis / 1000).toFixed(1)} s`;
  return millis < 0.05 ? "<0.1 ms" : `${millis.toFixed(millis < 10 ? 1 : 0)} ms`;
}

/** The shortest text that reads back as the same value, in 32 bits where it is one. */
export function exact(value: number): string {
  if (Number.isInteger(value) || Math.fround(value) !== value) return String(value);
  const digits = [1, 2, 3, 4, 5, 6, 7, 8].find((tried) => Math.fround(Number(value.toPrecision(tried))) === value);
  return String(Number(value.toPrecision(digits ?? 9)));
}

export const ESTIMATED =
  "An estimate for one invocation: a function counts for each call, a loop for each trip if they are fixed and otherwise once, and a branch with all its arms";

export function describeCost({ total, arithmetic, transcendental, texture }: Cost): string {
  const parts = [`${count(arithmetic)} arithmetic`];
  if (transcendental > 0) parts.push(plural(transcendental, "transcendental"));
  if (texture > 0) parts.push(plural(texture, "texture read"));
  return `Cost ${count(total)}: ${parts.join(", ")}`;
}

/** What stands above the steps that prepare for a format. */
export function targetHeading(format: Format = "wgsl"): string {
  return `For ${FORMATS[format]}`;
}

export function stepName({ pass, round }: Step): string {
  return round > 1 ? `${pass} (round ${round})` : pass;
}

// What a share link and a saved draft hold.

import type { ProjectPass, Request } from "../client";
import type { View } from "./view";

/** The version of the JSON below. Readers go on accepting every earlier one. Version 1 has steps by number only. */
export const VERSION = 2;

export const IR_PANELS = ["diff", "ir", "graph"] as const;
export type IrPanel = (typeof IR_PANELS)[number];

export const PICTURE_PANELS = ["preview", "value", "cost", "debugger"] as const;
export type PicturePanel = (typeof PICTURE_PANELS)[number];

/** A pass that is switched off, with its position in the list that shows it. */
export interface SkippedPass {
  at: number;
  pass: string;
}

/** A shader with its options, and what the user was looking at. */
export interface Snapshot extends View {
  /** For a project, the inputs are the files of all its passes, and the prelude is its Common tab. */
  request: Request;
  projectPasses?: ProjectPass[] | undefined;
  title?: string | undefined;
  skipped?: SkippedPass[] | undefined;
  panel?: IrPanel | undefined;
  picture?: PicturePanel | undefined;
}

export function toBase64(bytes: Uint8Array): string {
  const standard = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return standard.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
}

/** JSON in which the bytes of a file are base64. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) => (part instanceof Uint8Array ? toBase64(part) : part));
}

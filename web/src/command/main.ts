#!/usr/bin/env node
// `npx shaderlens`: the crate's own command, in the wasm.

import { runCommand } from "../../wasm/shaderlens.js";
import { withCompiler } from "../api/instance.js";
import { messageOf } from "../client/crash.js";
import { system, withSlashes } from "./system.js";

/** As Rust exits after a panic. */
const CRASHED = 101;

try {
  process.exitCode = await withCompiler(() => runCommand(process.argv.slice(2).map(withSlashes), system));
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = CRASHED;
}

// The compiler, in a worker.

export type * from "../../wasm/shaderlens";
export { Client, type CompileOptions, type RemoteCompilation } from "./client";
export { CompilerCrash } from "./crash";
export { startWorker } from "./start-worker";

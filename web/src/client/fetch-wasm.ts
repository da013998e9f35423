import { installedUrl } from "./installed-url.js";

export async function download(url: string | URL): Promise<Response> {
  const response = await fetch(installedUrl(url));
  if (!response.ok) throw new Error(`${response.url} gave status ${response.status}`);
  return response;
}

/** Compiles the wasm as it arrives, where the server's content type allows that. */
export async function fetchWasm(url: string | URL): Promise<WebAssembly.Module> {
  const response = await download(url);
  const streams = response.headers.get("content-type") === "application/wasm";
  return streams ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}

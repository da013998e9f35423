// One HTML file that runs a step's WGSL with the preview's settings, and needs nothing else.

import type { BindingInfo } from "../../client";
import { download } from "../download";
import type { Lens } from "../lens";
import { PICTURE_SIZE } from "./gpu";
import template from "./page.html?raw";
import { shaderOf } from "./program";
import type { Scene } from "./scene";
import { takesPicture, type Texels } from "./textures";
import { bufferSize, FRAMES_PER_SECOND, roleOf, setterOf, type Wiring } from "./uniforms";
import { samplerDescriptor, textureDescriptors, vertexShader, writesDepth } from "./webgpu";

/** Downloads the current step as a page. It fails, with the reason, if there is no fragment shader to draw. */
export async function downloadPage(lens: Lens): Promise<void> {
  const compilation = lens.result.peek();
  if (!compilation) throw new Error("There is no compiled shader.");
  const shader = await shaderOf(compilation, lens.step.peek(), "wgsl", lens.scene.entry.peek());
  if ("error" in shader) throw new Error(shader.error);
  const name = shader.fileName.replace(/\.wgsl$/, "");
  download(`${name}.html`, await pageOf(name, shader.code, shader.wiring, lens.scene));
}

async function pageOf(name: string, code: string, wiring: Wiring, scene: Scene): Promise<string> {
  const values = wiring.uniforms
    .filter((uniform) => !roleOf(uniform))
    .map((uniform) => `${json(uniform.name)}: ${json(scene.value(uniform, PICTURE_SIZE, wiring.yUp))}`);
  const bindings = await Promise.all(wiring.bindings.map((info) => describe(info, wiring, scene)));
  const settings = {
    title: name,
    entryPoint: wiring.entry.name,
    constants: wiring.constants,
    writesDepth: writesDepth(wiring),
    yUp: wiring.yUp,
    framesPerSecond: FRAMES_PER_SECOND,
  };
  const lines = (items: string[]): string => items.map((item) => `\n        ${item},`).join("") + "\n      ";
  const parts: Record<string, string> = {
    FRAGMENT_SHADER: templateLiteral(code),
    VERTEX_SHADER: templateLiteral(vertexShader(wiring)),
    UNIFORM_VALUES: `{${lines(values)}}`,
    BINDINGS: `[${lines(bindings.map(json))}]`,
    SETTINGS: json(settings),
  };
  return template.replace(/\$([A-Z_]+)/g, (_, part: string) => parts[part] ?? "");
}

async function describe(info: BindingInfo, { uniforms, yUp }: Wiring, scene: Scene): Promise<object> {
  const { name, group, binding } = info;
  if (info.sampler) return { name, group, binding, sampler: samplerDescriptor(info) };
  if (info.buffer) {
    const members = uniforms
      .filter(({ buffer }) => buffer === name)
      .map((uniform) => ({
        name: uniform.name,
        role: roleOf(uniform),
        setter: setterOf(uniform),
        offsets: uniform.offsets,
      }));
    return { name, group, binding, size: bufferSize(info), members };
  }
  const texels = scene.texels(info, yUp);
  const [texture, view] = textureDescriptors(info, texels);
  return { name, group, binding, texture, view, texels: takesPicture(info) ? await gzippedUrl(texels) : undefined };
}

async function gzippedUrl({ data }: Texels): Promise<string> {
  const blob = await new Response(new Blob([data]).stream().pipeThrough(new CompressionStream("gzip"))).blob();
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.readAsDataURL(blob);
  });
}

// Neither may let the user's text end the script element, or open a comment in it.
const json = (value: unknown): string => JSON.stringify(value).replaceAll("<", "\\u003c");
const templateLiteral = (text: string): string => `\`\n${text.replace(/[\\`$]|(?<=<)[/!]/g, "\\$&")}\``;

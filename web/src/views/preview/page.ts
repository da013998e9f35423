// One HTML file that plays a step with the preview's settings, and needs nothing else.

import type { PageProject, PageShader } from "../../player/page";
import template from "../../player/page.html?raw";
import script from "../../player/page.ts?bundle";
import type { Picture } from "../../player/textures";
import { initialValue, roleOf } from "../../player/values";
import { download, stemOf } from "../download";
import type { Lens } from "../lens";
import { NotDrawable, passesToDraw } from "./shaders";

/** Downloads the current step as a page. It fails, with the reason, if there is no fragment shader to draw. */
export async function downloadPage(lens: Lens): Promise<void> {
  const [compilation, step] = [lens.result.peek(), lens.step.peek()];
  if (!compilation) throw new Error("There is no compiled shader.");
  const inWgsl = await passesToDraw(lens, step, "wgsl");
  const inGlsl = await passesToDraw(lens, step, "glsl").catch((error: unknown) => {
    if (error instanceof NotDrawable) return [];
    throw error;
  });

  const { mesh, orbit, values, pictures } = lens.moment();
  const project: PageProject = { title: stemOf(compilation), mesh, orbit, passes: [], pictures: [] };
  const [shaders, uniforms]: [PageShader[], Map<string, number[]>] = [[], new Map<string, number[]>()];
  for (const [at, { shader, ...pass }] of inWgsl.entries()) {
    if (!shader) throw new Error(`The pass \`${pass.name}\` has an error.`);
    const { wiring, code } = shader;
    project.passes.push({ ...pass, wiring });
    shaders.push({ wgsl: code, glsl: inGlsl[at]?.shader?.code, glslVertex: inGlsl[at]?.shader?.vertexCode });
    for (const uniform of wiring.uniforms.filter((each) => !roleOf(each, wiring)))
      uniforms.set(uniform.name, values.get(uniform.name) ?? initialValue(uniform));
  }
  for (const [key, picture] of pictures) project.pictures.push([key, await packed(picture)]);

  const lines = (items: string[]): string => items.map((item) => `\n        ${item},`).join("") + "\n      ";
  const texts = (shader: PageShader): string[] =>
    Object.entries<string | undefined>({ ...shader }).flatMap(([language, text]) =>
      text === undefined ? [] : `${language}: ${templateLiteral(text)}`,
    );
  const parts: Record<string, string> = {
    VALUES: `{${lines([...uniforms].map(([name, value]) => `${json(name)}: ${json(value)}`))}}`,
    SHADERS: `[${lines(shaders.map((shader) => `{${lines(texts(shader))}}`))}]`,
    PROJECT: json(project),
    PLAYER: script,
  };
  download(
    `${project.title}.html`,
    template.replace(/\$([A-Z_]+)/g, (_, part: string) => parts[part] ?? ""),
  );
}

async function packed(picture: Picture): Promise<PageProject["pictures"][number][1]> {
  if (typeof picture === "string") return picture;
  const blob = await new Response(new Blob([picture.data]).stream().pipeThrough(new CompressionStream("gzip"))).blob();
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ width: picture.width, url: reader.result as string });
    reader.readAsDataURL(blob);
  });
}

// Neither may let the user's text end the script element, or open a comment in it.
const json = (value: unknown): string => JSON.stringify(value).replaceAll("<", "\\u003c");
// GLSL's `#version` has to be on the first line.
const templateLiteral = (text: string): string => `\`\\\n${text.replace(/[\\`$]|(?<=<)[/!]/g, "\\$&")}\``;

// Shadertoy's tabs in a project: adding them, and choosing what their channels hold.

import type { Client, Feed, ProjectPass, ReadProject } from "../../client";
import type { Project } from "./project";

/** In the order in which they are drawn. */
export const BUFFER_TABS = ["buffer-a", "buffer-b", "buffer-c", "buffer-d", "cube-a"];

const BUFFER_TEXT = `void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = vec4(0.0, 0.0, 1.0, 1.0);
}
`;
const CUBE_TEXT = `void mainCubemap(out vec4 fragColor, in vec2 fragCoord, in vec3 rayOrigin, in vec3 rayDirection) {
    fragColor = vec4(0.5 + 0.5 * rayDirection, 1.0);
}
`;

export function projectOfTabs({ title, passes, files, common }: ReadProject, preset: string | undefined): Project {
  const inputs = files.map(([name, text]) => ({ name, text }));
  // People think of Image first, though it is drawn last.
  const isImage = ({ name }: { name: string }): boolean =>
    passes.some((pass) => pass.role === "image" && pass.files.includes(name));
  return {
    title: title || undefined,
    projectPasses: passes,
    request: {
      inputs: [...inputs.filter(isImage), ...inputs.filter((input) => !isImage(input))],
      options: { passes: preset, prelude: common || undefined },
    },
  };
}

/** The compiler's own passes for a tab and for the Image, with no channels. */
export async function emptyPasses(client: Client, tab: string): Promise<ProjectPass[]> {
  const files = ["image", tab].map((name) => ({ name: `${name}.glsl`, text: BUFFER_TEXT }));
  const [project] = await client.readProjects(files);
  return (project?.passes ?? []).map((pass) => ({ ...pass, feeds: [] }));
}

/** Makes a lone shader the Image of a project. */
export function asProject(project: Project, image: ProjectPass): Project {
  const files = project.request.inputs.map(({ name }) => name);
  return { ...project, projectPasses: project.projectPasses ?? [{ ...image, files }] };
}

export function withTab(project: Project, pass: ProjectPass, name: string): Project {
  const rank = (each: ProjectPass): number => BUFFER_TABS.indexOf(each.name) >>> 0;
  const input = { name, text: pass.role === "cubemap" ? CUBE_TEXT : BUFFER_TEXT };
  return {
    ...project,
    request: { ...project.request, inputs: [...project.request.inputs, input] },
    projectPasses: [...(project.projectPasses ?? []), { ...pass, files: [name] }].sort((a, b) => rank(a) - rank(b)),
  };
}

export function withFeed(project: Project, passName: string, texture: string, feed: Feed | undefined): Project {
  const changed = (pass: ProjectPass): ProjectPass => ({
    ...pass,
    feeds: [...pass.feeds.filter((other) => other.texture !== texture), ...(feed ? [feed] : [])],
  });
  return {
    ...project,
    projectPasses: project.projectPasses?.map((pass) => (pass.name === passName ? changed(pass) : pass)),
  };
}

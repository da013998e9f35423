// An orbit camera, and the uniforms that it feeds by their usual names.

import type { Uniform, Wiring } from "./wiring";

/** In degrees: around the y axis, then above the horizon. */
export type Orbit = [yaw: number, pitch: number];
export const FIRST_ORBIT: Orbit = [30, 25];

const DISTANCE = 3.6;
const FIELD_OF_VIEW = Math.PI / 4;
const [NEAR, FAR] = [0.1, 100];

/** Names in lower case, without a prefix, underscores or the word "matrix". */
const MATRICES = {
  modelViewProjection: /^((model|world)viewproj(ection)?|proj(ection)?viewmodel|mvp|wvp|pvm|)$/,
  viewProjection: /^(viewproj(ection)?|proj(ection)?view|vp|pv|clipfromworld)$/,
  modelView: /^((model|world)view|mv)$/,
  model: /^(model|world|m|worldfrom(local|model))$/,
  view: /^(view|v|viewfromworld)$/,
  projection: /^(proj(ection)?|perspective|p|clipfromview)$/,
  normal: /^(normal|n|(world|model)inversetranspose)$/,
};
const EYE = /^(cam(era)?|eye|view)pos(ition)?$|^eye$/;

type CameraRole = keyof typeof MATRICES | "eye";

export function cameraRole({ member: { name, rows, columns, array } }: Uniform): CameraRole | undefined {
  if (rows < 3 || array.length > 0) return undefined;
  const plain = name
    .replace(/^u(_|(?=[A-Z]))/, "")
    .toLowerCase()
    .replace(/_|mat(rix)?/g, "");
  if (columns === 1) return EYE.test(plain) ? "eye" : undefined;
  return (Object.keys(MATRICES) as (keyof typeof MATRICES)[]).find((role) => MATRICES[role].test(plain));
}

/** A host's own vertex shader expects a quad that fills the picture, whatever matrices it has. */
export function hasCamera({ vertex, host, uniforms }: Wiring): boolean {
  const projects = (uniform: Uniform): boolean => /projection/i.test(cameraRole(uniform) ?? "");
  return vertex !== undefined && host === undefined && uniforms.some(projects);
}

function projection(aspect: number, isOpenGl: boolean): DOMMatrix {
  const focal = 1 / Math.tan(FIELD_OF_VIEW / 2);
  const [scale, shift] = isOpenGl ? [FAR + NEAR, 2 * FAR * NEAR] : [FAR, FAR * NEAR];
  const columns = [
    [focal / aspect, 0, 0, 0],
    [0, focal, 0, 0],
    [0, 0, scale / (NEAR - FAR), -1],
    [0, 0, shift / (NEAR - FAR), 0],
  ];
  return new DOMMatrix(columns.flat());
}

/** Column by column. */
export function cameraValue(uniform: Uniform, wiring: Wiring, [yaw, pitch]: Orbit, aspect: number): number[] {
  const turn = new DOMMatrix().rotateAxisAngle(1, 0, 0, pitch).rotateAxisAngle(0, 1, 0, -yaw);
  const view = new DOMMatrix().translate(0, 0, -DISTANCE).multiply(turn);
  const lens = projection(aspect, wiring.yUp);
  const role = cameraRole(uniform) ?? "model";
  if (role === "eye") return [...view.inverse().toFloat64Array()].slice(12);
  // Normals are wanted in the space that positions are taken to.
  const litInView = wiring.uniforms.some((other) => cameraRole(other) === "modelView");
  const matrices: Record<typeof role, DOMMatrix> = {
    modelViewProjection: lens.multiply(view),
    viewProjection: lens.multiply(view),
    modelView: view,
    model: new DOMMatrix(),
    view,
    projection: lens,
    normal: litInView ? turn : new DOMMatrix(),
  };
  const { rows, columns } = uniform.member;
  return [...matrices[role].toFloat64Array()].filter((_, at) => at % 4 < rows && at >> 2 < columns);
}

// The shapes that a vertex shader is drawn on, and which of their attributes each of its inputs gets.

import type { VaryingInfo } from "../client";

export const MESH_NAMES = { quad: "Quad", cube: "Cube", sphere: "Sphere", torus: "Torus" };
export type MeshName = keyof typeof MESH_NAMES;

/** The first that matches counts. */
const ATTRIBUTES = [
  ["normal", /norm|nrm/i],
  ["tangent", /^(a_?|in_?)?tangent/i],
  ["color", /col(ou?r)?\d?$/i],
  ["uv", /uv|tex|^(a_?|in_?)?st$/i],
  ["position", /pos|vert|coord|^(a_?)?(p|xy)$/i],
] as const;
type Attribute = (typeof ATTRIBUTES)[number][0];

/** A list of triangles, with four numbers for each attribute of each corner. */
export interface Mesh {
  count: number;
  attributes: Record<Attribute, Float32Array<ArrayBuffer>>;
}

/** `undefined` for an input that no mesh can feed. */
export function attributeFor({ name, type }: VaryingInfo): Attribute | undefined {
  if (/[iu]32|vec\d[iu]|instance/i.test(type) || /instance/i.test(name)) return undefined;
  return ATTRIBUTES.find(([, pattern]) => pattern.test(name))?.[0];
}

/** Zeros for an input that no mesh can feed. */
export function dataFor(input: VaryingInfo, { count, attributes }: Mesh): Float32Array<ArrayBuffer> {
  const attribute = attributeFor(input);
  return attribute ? attributes[attribute] : new Float32Array(4 * count);
}

type Vector = [number, number, number];
/** A point, its normal and its tangent, for coordinates from 0 to 1. */
type Surface = (u: number, v: number) => [position: Vector, normal: Vector, tangent: Vector];

const scaled = ([x, y, z]: Vector, factor: number): Vector => [x * factor, y * factor, z * factor];
const sum = (...terms: Vector[]): Vector => terms.reduce((a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]]);
const around = (turns: number): Vector => [Math.sin(2 * Math.PI * turns), 0, Math.cos(2 * Math.PI * turns)];

function square(normal: Vector, right: Vector, distance: number, radius: number): Surface {
  const [[a, b, c], [x, y, z]] = [normal, right];
  const up: Vector = [b * z - c * y, c * x - a * z, a * y - b * x];
  return (u, v) => [
    sum(scaled(normal, distance), scaled(right, radius * (2 * u - 1)), scaled(up, radius * (2 * v - 1))),
    normal,
    right,
  ];
}

/** A circle of a radius, at a distance from the y axis, swept around it. */
function ring(distance: number, radius: number, turns: number): Surface {
  return (u, v) => {
    const angle = 2 * Math.PI * turns * (v - 0.5);
    const normal = sum(scaled(around(u), Math.cos(angle)), [0, Math.sin(angle), 0]);
    return [sum(scaled(around(u), distance), scaled(normal, radius)), normal, around(u + 0.25)];
  };
}

const SHAPES: Record<MeshName, [cells: number, surfaces: Surface[]]> = {
  quad: [1, [square([0, 0, 1], [1, 0, 0], 0, 1)]],
  cube: [
    1,
    [
      ...[0, 0.25, 0.5, 0.75].map((turns) => square(around(turns), around(turns + 0.25), 0.7, 0.7)),
      square([0, 1, 0], [1, 0, 0], 0.7, 0.7),
      square([0, -1, 0], [1, 0, 0], 0.7, 0.7),
    ],
  ],
  sphere: [48, [ring(0, 1, 0.5)]],
  torus: [48, [ring(0.85, 0.35, 1)]],
};

/** The corners of a cell's two triangles, anticlockwise from outside. */
const CORNERS = [0, 1, 3, 0, 3, 2];

/** With `vUp`, the texture coordinate `v` grows with y. */
export function meshOf(name: MeshName, vUp: boolean): Mesh {
  const [cells, surfaces] = SHAPES[name];
  const count = surfaces.length * cells * cells * CORNERS.length;
  const make = (): Float32Array<ArrayBuffer> => new Float32Array(4 * count).fill(1);
  const attributes = { position: make(), normal: make(), tangent: make(), uv: make(), color: make() };
  let at = 0;
  for (const surface of surfaces) {
    for (let cell = 0; cell < cells * cells; cell++) {
      for (const corner of CORNERS) {
        const [u, v] = [((cell % cells) + (corner & 1)) / cells, (Math.floor(cell / cells) + (corner >> 1)) / cells];
        const [position, normal, tangent] = surface(u, v);
        attributes.position.set(position, at);
        attributes.normal.set([...normal, 0], at);
        attributes.tangent.set(tangent, at);
        attributes.uv.set([u, vUp ? v : 1 - v, 0], at);
        at += 4;
      }
    }
  }
  return { count, attributes };
}

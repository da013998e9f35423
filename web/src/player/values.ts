// The value of each uniform: what the player drives, or else what the user chose, or else a likely one.

import { cameraRole, cameraValue, hasCamera } from "./camera";
import type { Size } from "./gpu";
import { FRAMES_PER_SECOND, type Moment } from "./moment";
import type { Uniform, Wiring } from "./wiring";

const ROLES_BY_NAME = {
  time: /^(i|u_?)?(global|channel)?_?time$/i,
  "time-delta": /^iTimeDelta$|^u_delta$/,
  "frame-rate": /^iFrameRate$/,
  frame: /^(i|u_?)?frame$/i,
  date: /^iDate$|^u_date$/,
  "target-size": /^(i|u_?)?resolution$/i,
  "channel-sizes": /^iChannelResolution$/,
  mouse: /^(i|u_?)?mouse$/i,
  face: /^iFace$/,
  "sample-rate": /^iSampleRate$/,
};

/** What the player drives, rather than offering a control for. */
export type Role = keyof typeof ROLES_BY_NAME | "texture-size" | "fixed" | "camera";

const DRIVEN_BY_HOSTS: string[] = ["time", "time-delta", "frame", "date", "target-size", "texture-size", "fixed"];

export function roleOf(uniform: Uniform, wiring: Wiring): Role | undefined {
  const { role, control, name } = uniform.member;
  if (role === "target-size") return role;
  if (control) return DRIVEN_BY_HOSTS.includes(control.kind) ? (control.kind as Role) : undefined;
  if (cameraRole(uniform) && hasCamera(wiring)) return "camera";
  return (Object.keys(ROLES_BY_NAME) as (keyof typeof ROLES_BY_NAME)[]).find((each) => ROLES_BY_NAME[each].test(name));
}

export function hasRole(wiring: Wiring, ...roles: Role[]): boolean {
  return wiring.uniforms.some((uniform) => roles.some((role) => roleOf(uniform, wiring) === role));
}

export const isAnimated = (wiring: Wiring): boolean => hasRole(wiring, "time", "frame", "date");

/** A value that is likely to show something: the source's own, an identity matrix, or a half. */
export function initialValue({ member, offsets }: Uniform): number[] {
  return offsets.map((_, lane) => {
    if (member.default) return member.default[lane % member.default.length] ?? 0;
    const within = lane % (member.rows * member.columns);
    if (member.columns > 1) return Number(within % member.rows === Math.floor(within / member.rows));
    if (member.scalar === "bool") return 0;
    return member.scalar?.startsWith("f") && within < 3 ? 0.5 : 1;
  });
}

/** What one draw adds to the moment. */
export interface Surroundings {
  wiring: Wiring;
  size: Size;
  face: number;
  sizeOf(texture: string): [width: number, height: number, depth: number];
}

function dateOf(milliseconds: number): number[] {
  const date = new Date(milliseconds);
  const seconds = 3600 * date.getHours() + 60 * date.getMinutes() + date.getSeconds() + date.getMilliseconds() / 1000;
  return [date.getFullYear(), date.getMonth(), date.getDate(), seconds];
}

function drivenValue(role: Role, uniform: Uniform, moment: Moment, around: Surroundings): number[] {
  const { wiring, size, face } = around;
  // RetroArch's sizes have their reciprocals beside them.
  const sized = ([width = 1, height = 1]: number[]): number[] =>
    uniform.member.rows === 4 ? [width, height, 1 / width, 1 / height] : [width, height, 1];
  switch (role) {
    case "time":
      return uniform.offsets.map(() => moment.time);
    case "time-delta":
      return [moment.timeDelta];
    case "frame-rate":
      return [moment.timeDelta > 0 ? 1 / moment.timeDelta : FRAMES_PER_SECOND];
    case "frame":
      return [moment.frame];
    case "date":
      return dateOf(moment.date).map((part, at) => (wiring.host === "isf" && at === 1 ? part + 1 : part));
    case "target-size":
      return sized(size);
    case "texture-size":
      return sized(around.sizeOf(uniform.member.control?.texture ?? ""));
    case "channel-sizes":
      return [0, 1, 2, 3].flatMap((channel) => around.sizeOf(`iChannel${channel}`));
    case "mouse": {
      const [x = 0, y = 0, pressX = 0, pressY = 0] = moment.mouse;
      const [width, height] = wiring.host === "glslsandbox" ? [1, 1] : size;
      return [x * width, (wiring.yUp || y === 0 ? y : 1 - y) * height, pressX * width, pressY * height];
    }
    case "face":
      return [face];
    case "sample-rate":
      return [44100];
    case "camera":
      return cameraValue(uniform, wiring, moment.orbit, size[0] / size[1]);
    case "fixed":
      return [];
  }
}

export function valueOf(uniform: Uniform, moment: Moment, around: Surroundings): number[] {
  const role = roleOf(uniform, around.wiring);
  const given = role ? drivenValue(role, uniform, moment, around) : moment.values.get(uniform.name);
  return initialValue(uniform).map((initial, lane) => given?.[lane] ?? initial);
}

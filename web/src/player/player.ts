// Draws the passes of a project, frame by frame, as Shadertoy does. A lone shader is a project of one.

import type { BindingInfo, Feed, ProjectPass } from "../client";
import { hasCamera } from "./camera";
import type { Gpu, Program, Sampled, Shader, Size, Texture, TextureShape } from "./gpu";
import { Media, samplingOf, shapeOf, viewOf } from "./media";
import { type Mesh, meshOf } from "./meshes";
import type { Moment } from "./moment";
import { isDrawn, sizeOfTarget, surroundingsOf } from "./passes";
import { takesPicture, type Texels } from "./textures";
import { valueOf } from "./values";
import type { Wiring } from "./wiring";

export interface Pass extends Omit<ProjectPass, "files"> {
  /** Without one, the pass goes on with the last that it had. */
  shader: Shader | undefined;
}

/** A pass with what it has on the GPU. */
interface Stage {
  pass: Pass;
  linked?: { key: string; program: Program; wiring: Wiring } | undefined;
  /** What it drew in this frame and in the last. */
  textures?: [current: Texture, previous: Texture] | undefined;
}

function formatOf({ target, role }: Pass): TextureShape["format"] {
  if (!target?.float) return "bytes";
  return role === "cubemap" ? "half" : "float";
}

export class Player {
  private stages: Stage[] = [];
  private frame = 0;
  private loads = 0;
  private readonly media = new Media();
  private readonly uploads = new Map<string, { texture: Texture; texels?: Texels }>();
  private readonly meshes = new Map<string, Mesh>();

  constructor(readonly gpu: Gpu) {}

  /** Links what has changed. Buffers keep their contents. A sound is not played. */
  async load(passes: Pass[]): Promise<void> {
    const load = ++this.loads;
    const drawn = passes.filter(({ role }) => role !== "sound");
    const known = (pass: Pass): Stage | undefined => this.stages.find((stage) => stage.pass.name === pass.name);
    const outcomes = await Promise.allSettled(drawn.map((pass) => this.link(pass, known(pass)?.linked)));
    const links = outcomes.map((outcome) => (outcome.status === "fulfilled" ? outcome.value : undefined));
    const failure = outcomes.find((outcome) => outcome.status === "rejected");
    const before = this.stages;
    if (load === this.loads && !failure)
      this.stages = drawn.map((pass, at) => ({ pass, linked: links[at], textures: known(pass)?.textures }));
    for (const linked of new Set([...links, ...before.map((stage) => stage.linked)]))
      if (!this.stages.some((stage) => stage.linked === linked)) linked?.program.dispose();
    for (const { textures } of before)
      if (!this.stages.some((stage) => stage.textures === textures)) textures?.forEach((texture) => texture.dispose());
    if (failure) throw failure.reason;
  }

  /** A later frame follows from the last one, the same frame is drawn again, and an earlier one starts from zeros. */
  draw(moment: Moment, picture: Size): Promise<void> {
    return this.gpu.checked(() => {
      if (moment.frame < this.frame) this.clear();
      for (const stage of this.stages) {
        this.allocate(stage, picture);
        if (moment.frame > this.frame && stage.pass.target) stage.textures?.reverse();
      }
      this.frame = moment.frame;
      for (const stage of this.stages) this.drawStage(stage, moment, picture);
    });
  }

  /** Sets every buffer to zeros. */
  clear(): void {
    for (const stage of this.stages) {
      stage.textures?.forEach((texture) => texture.dispose());
      stage.textures = undefined;
    }
  }

  /** What a pass drew; without a name, the picture. */
  output(name?: string): { texture: Texture; isBottomUp: boolean } | undefined {
    const { linked, textures } = this.stages.find(({ pass }) => pass.name === name) ?? this.stages.at(-1) ?? {};
    return textures && { texture: textures[0], isBottomUp: !linked || this.gpu.drawsBottomUp(linked.wiring) };
  }

  /** The buffer that a pass read in this frame: `undefined` where that is all zeros. */
  bufferFor(passName: string, { source }: Feed): Texture | undefined {
    const at = this.stages.findIndex(({ pass }) => pass.name === passName);
    const drawsIt = ({ pass }: Stage): boolean => pass.target?.name === source;
    const [earlier, last] = [this.stages.slice(0, at).findLast(drawsIt), this.stages.findLast(drawsIt)];
    if (earlier) return earlier.textures?.[0];
    return last?.pass.target?.persistent ? last.textures?.[1] : undefined;
  }

  dispose(): void {
    this.loads++;
    this.clear();
    for (const { linked } of this.stages) linked?.program.dispose();
    for (const { texture } of this.uploads.values()) texture.dispose();
    this.stages = [];
    this.uploads.clear();
  }

  private async link(pass: Pass, old: Stage["linked"]): Promise<Stage["linked"]> {
    const { shader } = pass;
    if (!shader) return old;
    const key = [
      formatOf(pass),
      shader.wiring.entry.name,
      shader.wiring.vertex?.name,
      shader.vertexCode,
      shader.code,
    ].join();
    if (old?.key === key && !shader.wiring.bindings.some(({ kind }) => kind === "storage"))
      return Object.assign(old, { wiring: shader.wiring });
    return { key, program: await this.gpu.link(shader, formatOf(pass)), wiring: shader.wiring };
  }

  private allocate(stage: Stage, picture: Size): void {
    const { pass } = stage;
    const [[width, height], isCube] = [sizeOfTarget(pass, picture), pass.role === "cubemap"];
    const feeds = this.stages.flatMap((each) => each.pass.feeds);
    const shape: TextureShape = {
      width,
      height,
      layers: isCube ? 6 : 1,
      view: isCube ? "cube" : "2d",
      format: formatOf(pass),
      hasMips: feeds.some(({ source, filter }) => source === pass.target?.name && filter === "mipmap"),
    };
    if (JSON.stringify(stage.textures?.[0].shape) === JSON.stringify(shape)) return;
    stage.textures?.forEach((texture) => texture.dispose());
    stage.textures = [this.gpu.createTexture(shape), this.gpu.createTexture(shape)];
  }

  private drawStage({ pass, linked, textures: targets }: Stage, moment: Moment, picture: Size): void {
    if (!linked || !targets) return;
    const [{ wiring, program }, [target]] = [linked, targets];
    const textures = new Map<string, Sampled>();
    for (const info of wiring.bindings.filter(takesPicture)) {
      const feed = pass.feeds.find(({ texture }) => texture === info.name);
      const texture =
        feed && isDrawn(feed)
          ? (this.bufferFor(pass.name, feed) ?? this.uploaded(`${pass.name} ${info.name}`, info, feed))
          : this.uploaded(
              `${pass.name} ${info.name}`,
              info,
              feed,
              this.media.texels(info.name, viewOf(info), feed, wiring.yUp, moment),
            );
      textures.set(info.name, { texture, ...samplingOf(feed, wiring.host) });
    }
    const passes = this.stages.map((stage) => stage.pass);
    const around = surroundingsOf({ pass, passes, picture }, wiring, this.media, moment);
    const [mesh, clears] = [this.meshFor(wiring, moment), !pass.target?.persistent];
    for (let face = 0; face < target.shape.layers; face++) {
      const inFace = { ...around, face };
      program.draw({ target, layer: face, clears, mesh, textures, valueOf: (it) => valueOf(it, moment, inFace) });
    }
    target.makeMips();
  }

  /** Without texels it holds zeros. */
  private uploaded(key: string, info: BindingInfo, feed: Feed | undefined, texels?: Texels): Texture {
    const blank = { width: 1, height: 1, layers: viewOf(info) === "cube" ? 6 : 1, data: new Uint8ClampedArray() };
    const shape = shapeOf(info, feed, texels ?? blank);
    let known = this.uploads.get(key);
    if (!known || JSON.stringify(known.texture.shape) !== JSON.stringify(shape)) {
      known?.texture.dispose();
      this.uploads.set(key, (known = { texture: this.gpu.createTexture(shape) }));
    }
    if (texels && known.texels !== texels) {
      known.texture.upload(texels.data);
      known.texture.makeMips();
      known.texels = texels;
    }
    return known.texture;
  }

  private meshFor(wiring: Wiring, moment: Moment): Mesh {
    const name = wiring.host ? "quad" : (moment.mesh ?? (hasCamera(wiring) ? "sphere" : "quad"));
    const key = `${name} ${wiring.yUp} ${wiring.host}`;
    const mesh = this.meshes.get(key) ?? meshOf(name, wiring.yUp);
    this.meshes.set(key, mesh);
    // RetroArch's quad runs from 0 to 1, and its matrix takes that to the picture.
    if (wiring.host === "retroarch") mesh.attributes.position = mesh.attributes.uv;
    return mesh;
  }
}

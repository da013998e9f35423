// The GLSL of one of pixi-filters' filters, ported to take the place of its hand-written WGSL in a running Pixi app.

import { createRequire } from "node:module";
import path from "node:path";
import type * as Filters from "pixi-filters";
import type * as Pixi from "pixi.js";
import { expect, test } from "vitest";
import { cli, openPage, ROOT, serve, shareThatDiffers } from "../support";
import { temporaryFolder } from "../support/folder";

declare const PIXI: typeof Pixi & { filters: typeof Filters };

const FITTING = `--block gfu=uInputSize,uOutputFrame@48,uOutputTexture@80 --block twistUniforms=uTwist,uOffset
  --rename uTexture_sampler=uSampler --rename vs_main=mainVertex --rename fs_main=mainFragment
  --bind gfu=0:0 --bind uTexture=0:1 --bind uSampler=0:2 --bind twistUniforms=1:0`.split(/\s+/);

function shaderOf(file: string): string {
  const loaded: unknown = createRequire(import.meta.url)(path.join(ROOT, "node_modules/pixi-filters/lib", file));
  return typeof loaded === "string" ? loaded : (loaded as { default: string }).default;
}

test("a ported filter draws what the hand-written one draws", async () => {
  const folder = temporaryFolder({ "a.vert": shaderOf("defaults/default2.js"), "a.frag": shaderOf("twist/twist2.js") });
  const ported = cli(["compile", `${folder}/a.vert`, `${folder}/a.frag`, "--passes", "port", ...FITTING]);
  const site = await serve(path.join(ROOT, "node_modules"));
  site.files[""] = `<!doctype html><script src="pixi.js/dist/pixi.min.js"></script>
    <script src="pixi-filters/dist/pixi-filters.js"></script>`;
  const page = await openPage(site.url);

  const { renderer, plain, theirs, ours } = await page.evaluate(async (source) => {
    const app = new PIXI.Application();
    await app.init({ preference: "webgpu", width: 96, height: 64, autoStart: false });
    const stripes = new PIXI.Graphics();
    for (let x = 0; x < 96; x += 8) stripes.rect(x, 0, 8, 64).fill([x / 96, (x % 16) / 8, 0.5]);
    app.stage.addChild(stripes);
    const draw = (filters: Pixi.Filter[]): number[] => {
      stripes.filters = filters;
      return [...app.renderer.extract.pixels(app.stage).pixels];
    };
    // The filter's own GLSL and WGSL disagree on where the centre is when there is padding.
    const twist = (): Pixi.Filter =>
      new PIXI.filters.TwistFilter({ padding: 0, radius: 30, angle: 3, offset: { x: 40, y: 28 } });
    const gpuProgram = PIXI.GpuProgram.from({
      vertex: { source, entryPoint: "mainVertex" },
      fragment: { source, entryPoint: "mainFragment" },
    });
    const resources = { twistUniforms: twist().resources.twistUniforms as unknown };
    const port = new PIXI.Filter({ gpuProgram, resources });
    return { renderer: app.renderer.name, plain: draw([]), theirs: draw([twist()]), ours: draw([port]) };
  }, ported);

  expect(renderer).toBe("webgpu");
  expect(shareThatDiffers(theirs, plain, 3)).toBeGreaterThan(0.05);
  expect(shareThatDiffers(theirs, ours, 3)).toBeLessThan(0.02);
  expect(page.errors).toEqual([]);
});

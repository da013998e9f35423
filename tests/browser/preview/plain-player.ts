// Shadertoy's own GLSL on WebGL2, with nothing of shaderlens in between.

export interface PlainPass {
  type: "buffer" | "cubemap" | "image";
  code: string;
  /** What iChannel0, iChannel1 and so on read: the index of a pass, or the keyboard. */
  channels: { source: number | "keyboard"; filter: "nearest" | "linear" | "mipmap" }[];
}

export interface PlainPlay {
  passes: PlainPass[];
  size: [number, number];
  /** For each frame, the key that is held, if one is. */
  keys: (number | null)[];
}

/** Runs in a page. Gives each frame's picture as RGBA bytes in base64, top row first. */
export function playPlainly({ passes, size, keys }: PlainPlay): string[] {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2")!;
  gl.getExtension("EXT_color_buffer_float");
  gl.getExtension("OES_texture_float_linear");
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  const isCube = (source: number | "keyboard") => source !== "keyboard" && passes[source]!.type === "cubemap";

  const stages = passes.map(({ type, code, channels }) => {
    const samplers = channels.map(
      ({ source }, n) => `uniform ${isCube(source) ? "samplerCube" : "sampler2D"} iChannel${n};`,
    );
    const call =
      type === "cubemap"
        ? `vec2 p = gl_FragCoord.xy / 512.0 - 1.0; float s = iSide % 2 == 0 ? 1.0 : -1.0;
           vec3 ray = iSide < 2 ? vec3(s, -p.y, -s * p.x) : iSide < 4 ? vec3(p.x, s, s * p.y) : vec3(s * p.x, -p.y, s);
           mainCubemap(drawn, gl_FragCoord.xy, vec3(0), normalize(ray));`
        : "mainImage(drawn, gl_FragCoord.xy);";
    const program = gl.createProgram();
    for (const [kind, text] of [
      [
        gl.VERTEX_SHADER,
        "void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0, 1); }",
      ],
      [
        gl.FRAGMENT_SHADER,
        `precision highp float; precision highp int; uniform vec3 iResolution, iChannelResolution[4]; uniform int iFrame, iSide;
         ${samplers.join("")}\n${code}\nout vec4 drawn; void main() { ${call} }`,
      ],
    ] as const) {
      const shader = gl.createShader(kind)!;
      gl.shaderSource(shader, `#version 300 es\n${text}`);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader)!);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    const kind = type === "cubemap" ? gl.TEXTURE_CUBE_MAP : gl.TEXTURE_2D;
    const [width, height] = type === "cubemap" ? [1024, 1024] : size;
    const textures = [0, 1].map(() => {
      const texture = gl.createTexture();
      gl.bindTexture(kind, texture);
      gl.texStorage2D(kind, 10, { image: gl.RGBA8, buffer: gl.RGBA32F, cubemap: gl.RGBA16F }[type], width, height);
      return texture;
    });
    return { program, kind, width, height, textures };
  });

  const [keyboard, rows] = [gl.createTexture(), new Uint8Array(256 * 3)];
  return keys.map((key, frame) => {
    rows.fill(0, 0, 512);
    if (key !== null) rows[key] = 255;
    if (key !== null && key !== keys[frame - 1]) [rows[256 + key], rows[512 + key]] = [255, 255 - rows[512 + key]!];
    gl.bindTexture(gl.TEXTURE_2D, keyboard);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.R8, 256, 3, 0, gl.RED, gl.UNSIGNED_BYTE, rows);

    stages.forEach(({ program, kind, width, height, textures }, index) => {
      const at = (name: string) => gl.getUniformLocation(program, name);
      gl.useProgram(program);
      gl.uniform3f(at("iResolution"), width, height, 1);
      gl.uniform1i(at("iFrame"), frame);
      passes[index]!.channels.forEach(({ source, filter }, n) => {
        const from =
          source === "keyboard"
            ? { kind: gl.TEXTURE_2D, width: 256, height: 3, textures: [keyboard] }
            : stages[source]!;
        gl.activeTexture(gl.TEXTURE0 + n);
        gl.bindTexture(from.kind, from.textures[0]!);
        const near = filter === "nearest" ? gl.NEAREST : gl.LINEAR;
        gl.texParameteri(from.kind, gl.TEXTURE_MAG_FILTER, near);
        gl.texParameteri(from.kind, gl.TEXTURE_MIN_FILTER, filter === "mipmap" ? gl.LINEAR_MIPMAP_LINEAR : near);
        for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(from.kind, axis, gl.CLAMP_TO_EDGE);
        if (filter === "mipmap") gl.generateMipmap(from.kind);
        gl.uniform1i(at(`iChannel${n}`), n);
        gl.uniform3f(at(`iChannelResolution[${n}]`), from.width, from.height, 1);
      });
      gl.viewport(0, 0, width, height);
      for (let side = 0; side < (kind === gl.TEXTURE_2D ? 1 : 6); side++) {
        const face = kind === gl.TEXTURE_2D ? kind : gl.TEXTURE_CUBE_MAP_POSITIVE_X + side;
        gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, face, textures[1]!, 0);
        gl.uniform1i(at("iSide"), side);
        gl.drawArrays(gl.TRIANGLES, 0, 3);
      }
      textures.reverse();
    });

    const [width, height] = size;
    const pixels = new Uint8Array(4 * width * height);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    const row = (y: number) => String.fromCharCode(...pixels.subarray(4 * width * y, 4 * width * (y + 1)));
    return btoa(Array.from({ length: height }, (_, y) => row(height - 1 - y)).join(""));
  });
}

// Reading the user's own pictures.

/** Larger images are scaled down to this many texels a side. */
const MOST_SIDE = 1024;

/** A 2D canvas multiplies colours by their alpha, and so loses those of transparent pixels. WebGL does not. */
export async function readImage(file: Blob): Promise<ImageData> {
  const exact = { premultiplyAlpha: "none", colorSpaceConversion: "none" } as const;
  const whole = await createImageBitmap(file, exact);
  const scale = Math.min(1, MOST_SIDE / Math.max(whole.width, whole.height));
  const [width, height] = [Math.ceil(whole.width * scale), Math.ceil(whole.height * scale)];
  const bitmap = await createImageBitmap(whole, { ...exact, resizeWidth: width, resizeHeight: height });
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  if (!gl) {
    const context = new OffscreenCanvas(width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;
    context.drawImage(bitmap, 0, 0);
    return context.getImageData(0, 0, width, height);
  }
  const [texture, image] = [gl.createTexture(), new ImageData(width, height)];
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, image.data);
  gl.getExtension("WEBGL_lose_context")?.loseContext();
  return image;
}

#version 300 es
precision highp float;
uniform sampler2D paint;
uniform float gain;
const bool DITHER = false;
in vec2 uv;
out vec4 colour;
void main() {
    colour = texture(paint, uv);
    if (DITHER) colour += gain * fract(gl_FragCoord.y * 0.5);
}

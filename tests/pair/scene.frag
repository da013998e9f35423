#version 300 es
precision highp float;
in float height;
in vec2 uv;
flat in int layer;
uniform sampler2D paint;
uniform float weights[3];
uniform vec3 tint;
out vec4 colour;

void main() {
    vec3 painted = texture(paint, uv).rgb * tint * weights[layer];
    float slope = 4.0 * dFdy(height) + (gl_FrontFacing ? 0.25 : 0.0);
    colour = vec4(painted.r + gl_FragCoord.y / 64.0, painted.g + slope, painted.b, gl_FragCoord.z);
}

#version 300 es
// Uniforms of each kind that WGSL lays out differently, and varyings in another order than the fragment shader's.
in vec3 position;
in vec2 texcoord;
uniform mat4 projection;
uniform mat2 turn;
uniform float weights[3];
uniform bool mirrored;
out vec2 uv;
flat out int layer;
out float height;

void main() {
    vec2 turned = turn * position.xy;
    if (mirrored) turned.x = -turned.x;
    uv = texcoord * weights[2];
    layer = gl_VertexID / 3;
    height = position.y;
    gl_Position = projection * vec4(turned, position.z, 1.0);
}

#version 300 es
uniform mat4 transform;
uniform sampler2D heights;
const bool DISPLACE = false;
in vec3 corner;
out vec2 uv;
void main() {
    uv = corner.xy;
    float lift = 0.0;
    if (DISPLACE) lift = textureLod(heights, uv, 0.0).r;
    gl_Position = transform * vec4(corner + lift, 1.0);
}

#version 450
// Each way in which std140 and std430 differ from WGSL's layout.
struct Lamp { vec3 position; bool lit; vec2 cone; };
layout(binding = 0) uniform Scene {
    float time;
    float weights[3];
    mat2 turn;
    layout(row_major) mat3x2 skew;
    Lamp lamps[2];
    layout(offset = 256) vec2 last;
} scene;
layout(binding = 1) readonly buffer Bones { float count; vec2 pairs[2]; mat3 bones[]; };
layout(push_constant) uniform Push { layout(offset = 16) vec3 shift; float scale; } push;
layout(location = 0) in vec3 position;
layout(location = 1) in mat2 twist;
layout(location = 0) out vec2 uv;

void main() {
    Lamp lamp = scene.lamps[gl_VertexIndex % 2];
    uv = twist * scene.turn * (scene.skew * position) + scene.skew[1] + scene.last + pairs[1] + lamp.cone;
    vec3 moved = bones[gl_VertexIndex] * position * scene.weights[gl_VertexIndex % 3] + push.shift;
    gl_Position = vec4(lamp.lit ? moved : lamp.position, push.scale + scene.time + count);
    gl_PointSize = 2.0;
}

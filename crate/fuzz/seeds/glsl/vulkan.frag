#version 450
layout(constant_id = 1) const int TAPS = 2;
layout(push_constant) uniform Push { layout(offset = 16) vec4 tint; bool on; } push;
layout(set = 1, binding = 2) uniform sampler2DArrayShadow shadows;
layout(binding = 1) uniform texture2D maps[2];
layout(binding = 2) uniform sampler near;
layout(binding = 0, std140) uniform Camera { layout(row_major) mat2x3 view; float weights[3]; };
layout(location = 1) flat in int layer;
layout(location = 2) in Block { vec2 uv; mat2 turn; } from;
layout(location = 0) out vec4 colour;
void main() {
    for (int i = 0; i < TAPS && push.on; i++) colour += textureGather(sampler2D(maps[i], near), from.uv * from.turn, 1);
    if (weights[layer] < 0) discard;
    colour.rgb *= view * push.tint.xy * texture(shadows, vec4(gl_FragCoord.xy, layer, 1));
    gl_FragDepth = fwidth(colour.a);
}

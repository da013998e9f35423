#version 450
// Combined samplers: alone, as a parameter, in an array, and comparing depths.
layout(set = 1, binding = 2) uniform sampler2D albedo;
layout(set = 1, binding = 3) uniform sampler2DShadow shadow;
layout(set = 2, binding = 0) uniform sampler2D layers[2];
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

vec4 blurred(sampler2D source, vec2 at) {
    return 0.5 * (texture(source, at) + textureLodOffset(source, at, 0.0, ivec2(1, -2)));
}

void main() {
    colour = blurred(albedo, uv) * texture(shadow, vec3(uv, 0.25));
    colour += textureProj(albedo, vec3(uv, 2.0)) + texelFetch(albedo, textureSize(albedo, 0) / 2, 0);
    if (uv.x > 0.8) discard;
    colour.a = textureLod(layers[int(uv.y * 2.0)], uv, 0.0).r > 2.0 ? 0.0 : 1.0;
}

// As in a three.js ShaderMaterial, the attributes and matrices need no declarations.

varying vec3 facing;
varying vec3 toEye;
varying vec2 place;

void main() {
    vec4 seen = modelViewMatrix * vec4(position, 1.0);
    facing = normalMatrix * normal;
    toEye = -seen.xyz;
    place = uv;
    gl_Position = projectionMatrix * seen;
}

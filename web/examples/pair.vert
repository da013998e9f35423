// A WebGL 1 pair becomes one WGSL module: varyings are linked by name.

attribute vec3 position;
attribute vec2 uv;
uniform mat4 transform;
varying vec2 place;

void main() {
    place = uv;
    gl_Position = transform * vec4(position, 1.0);
}

#define JOIN(a, b) a##b
#ifdef GL_ES
precision mediump float;
#endif
struct Light { vec3 at; sampler2D mask; };
uniform Light lights[2];
uniform mat4 JOIN(mo, del);
attribute vec3 position;
varying vec2 uv[2];
invariant gl_Position;
void main() {
    uv[1] = texture2DLod(lights[1].mask, position.st, 0.).xy; // é
    gl_PointSize = 2.;
    gl_Position = inverse(model) * vec4(position - lights[0].at, 1);
}

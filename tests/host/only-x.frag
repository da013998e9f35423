#version 300 es
precision highp float;
out vec4 colour;
void main() {
    colour = vec4(gl_FragCoord.x, gl_FragCoord.zw, 1.0);
}

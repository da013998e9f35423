#version 300 es
precision highp float;
uniform sampler2D flat0;
uniform highp sampler3D volume1;
out vec4 colour;

void main() {
    ivec2 cell = ivec2(gl_FragCoord.xy * 14.0) - 20;
    colour = texelFetch(flat0, cell, 0) + texelFetch(volume1, cell.xyx, 0);
    colour.xy += dFdy(gl_FragCoord.xy * gl_FragCoord.yy) * 0.1;
}

#version 450
// WebGPU binds no arrays of buffers.
layout(binding = 0) uniform Frame { vec4 tint; float gain; } frames[2];
layout(location = 0) flat in int frame;
layout(location = 0) out vec4 colour;

void main() {
    colour = frames[frame].tint * frames[frame].gain;
}

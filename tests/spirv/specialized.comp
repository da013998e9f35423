#version 450
// Specialisation constants: in expressions, as a workgroup size, and as the length of an array.
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int STEP = 3;
layout(constant_id = 2) const bool DOUBLED = true;
layout(constant_id = 3) const uint TAPS = 2u;
const int STRIDE = DOUBLED ? STEP * 2 + 1 : -STEP;
layout(binding = 0) buffer Results { int stride; uint taps; };

void main() {
    uint weights[TAPS + 1u];
    for (uint tap = 0u; tap <= TAPS; tap++) weights[tap] = tap * 10u;
    stride = STRIDE;
    taps = weights[TAPS];
}

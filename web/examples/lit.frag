varying vec3 facing;
varying vec3 toEye;
varying vec2 place;

void main() {
    vec3 outward = normalize(facing);
    vec3 toLight = normalize(vec3(0.5, 0.7, 0.6));
    float stripes = smoothstep(-0.2, 0.2, sin(6.2831853 * (8.0 * place.x + 2.0 * place.y)));
    vec3 paint = mix(vec3(0.9, 0.35, 0.2), vec3(1.0, 0.85, 0.6), stripes);
    float gleam = pow(max(dot(outward, normalize(toLight + normalize(toEye))), 0.0), 60.0);
    gl_FragColor = vec4(paint * (0.15 + 0.85 * max(dot(outward, toLight), 0.0)) + 0.5 * gleam, 1.0);
}

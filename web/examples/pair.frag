precision mediump float;

uniform float time;
varying vec2 place;

void main() {
    float stripe = step(0.5, fract(6.0 * (place.x + place.y) - 0.3 * time));
    gl_FragColor = vec4(mix(vec3(place, 0.7), vec3(0.95), 0.4 * stripe), 1.0);
}

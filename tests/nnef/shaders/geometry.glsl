// Functions of whole vectors and matrices.
void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 p = pixel / iResolution.xy;
    vec3 a = normalize(vec3(p - 0.45, 0.7)), b = normalize(vec3(0.3, p.yx + 0.2));
    mat3 m = mat3(a + 2.0, b.zxy, cross(a, b)) + mat3(3.0);
    mat2x3 tall = outerProduct(a, p);
    vec3 turned = inverse(m) * b + a * transpose(m) + (m * tall) * p;
    colour.rgb = reflect(a, b) + refract(a, b, 1.2) + faceforward(a, b, a - 0.5) + 0.1 * turned + m[int(2.9 * p.x)];
    colour.a = 0.01 * determinant(m) + distance(a, b) + length(p.x - 0.5) + distance(p.x, p.y)
        + float(any(lessThan(p, vec2(0.3)))) + 2.0 * float(all(greaterThan(p, vec2(0.6))));
}

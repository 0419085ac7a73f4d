uniform float gain = 1.5;
const float weights[3] = float[](0.25, 0.5, 0.25);
struct Hit { vec2 at; int steps; };
Hit march(vec2 p, inout float sum) {
    for (int i = 0; i < 6; i++) {
        if (p.x > 0.9) return Hit(p, i);
        if (i == 2) continue;
        sum += weights[i % 3] * texture(iChannel0, p).g;
        p = mat2(0.8, 0.6, -0.6, 0.8) * p + 0.1;
    }
    return Hit(p, -1);
}
void mainImage(out vec4 color, in vec2 at) {
    float sum = 0.0;
    Hit hit = march(at / iResolution.xy, sum);
    uint bits = uint(at.x) * 747796405u >> hit.steps ^ floatBitsToUint(sum);
    switch (hit.steps) { case 1: discard; case 3: sum = pow(sum, gain); default: sum += sin(iTime); }
    color = vec4(sum, fwidth(hit.at.x), float(bits / 7u & 255u) / 255.0, 1.0);
    color += texelFetch(iChannel0, ivec2(at), 0) * textureLod(iChannel0, hit.at, 1.0);
}

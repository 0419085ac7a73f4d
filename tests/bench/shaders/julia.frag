// A short loop of very uneven length.
#version 330
uniform sampler2D picture;
uniform vec2 resolution;
in vec2 uv;
out vec4 result;

uniform vec2 seed = vec2(-0.4, 0.59);

void main()
{
    vec2 z = 2.2 * (uv - 0.5) * resolution / resolution.y;
    int steps = 0;
    while (steps < 100 && dot(z, z) < 64.0) {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + seed;
        steps++;
    }
    float escape = float(steps) - log2(log2(max(dot(z, z), 64.0)));
    result = vec4(0.5 - 0.5 * cos(vec3(0.03, 0.02, 0.04) * escape), 1.0);
}

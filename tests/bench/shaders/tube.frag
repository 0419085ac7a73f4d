// A curved screen with scanlines, in the manner of an emulator's shader.
#version 330
uniform sampler2D picture;
uniform vec2 resolution;
in vec2 uv;
out vec4 result;

uniform vec2 signal = vec2(480.0, 270.0);

vec3 light_at(vec2 cell)
{
    vec3 colour = texture(picture, (cell + 0.5) / signal).rgb;
    return colour * colour;
}

vec3 scanline(vec2 at, float row)
{
    vec4 sum = vec4(0.0);
    for (int i = -1; i <= 2; i++) {
        float column = floor(at.x) + float(i), away = at.x - column;
        sum += exp2(-3.0 * away * away) * vec4(light_at(vec2(column, row)), 1.0);
    }
    return sum.rgb / sum.a * exp2(-8.0 * (at.y - row) * (at.y - row));
}

void main()
{
    vec2 centred = 2.0 * uv - 1.0;
    centred *= 1.0 + vec2(0.03, 0.04) * centred.yx * centred.yx;
    vec2 at = (0.5 * centred + 0.5) * signal - 0.5;
    vec3 light = scanline(at, floor(at.y)) + scanline(at, floor(at.y) + 1.0);
    vec3 grille = vec3(0.7);
    grille[int(gl_FragCoord.x) % 3] = 1.6;
    float inside = 1.0 - smoothstep(0.99, 1.0, max(abs(centred.x), abs(centred.y)));
    result = vec4(sqrt(light * grille) * inside, 1.0);
}

// Many bilinear taps, in a loop whose count is a uniform.
#version 330
uniform sampler2D picture;
uniform vec2 resolution;
in vec2 uv;
out vec4 result;

uniform int taps = 24;
uniform float radius = 12.0;

void main()
{
    vec4 sum = vec4(0.0);
    for (int i = 0; i < taps; i++) {
        float angle = 2.39996 * float(i), reach = sqrt((float(i) + 0.5) / float(taps));
        vec2 offset = radius * reach * vec2(cos(angle), sin(angle)) / resolution;
        sum += exp(-2.0 * reach * reach) * vec4(texture(picture, uv + offset).rgb, 1.0);
    }
    result = sum / sum.a;
}

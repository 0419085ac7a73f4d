// Arithmetic on one texel: a matrix, powers and a filmic curve.
#version 330
uniform sampler2D picture;
uniform vec2 resolution;
in vec2 uv;
out vec4 result;

uniform float exposure = 0.4, saturation = 1.2;

const mat3 WARM = mat3(1.06, 0.02, -0.01, -0.03, 1.0, 0.02, -0.02, -0.01, 0.92);

void main()
{
    vec3 light = WARM * pow(texture(picture, uv).rgb, vec3(2.2)) * exp2(exposure);
    light = max(mix(vec3(dot(light, vec3(0.2126, 0.7152, 0.0722))), light, saturation), 0.0);
    light *= 1.0 - 0.8 * smoothstep(0.3, 0.9, distance(uv, vec2(0.5)));
    result = vec4(pow(light * (1.0 + light / 4.0) / (1.0 + light), vec3(1.0 / 2.2)), 1.0);
}

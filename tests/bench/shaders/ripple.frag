// Trigonometry and derivatives, with taps that stray far from their pixel.
#version 330
uniform sampler2D picture;
uniform vec2 resolution;
in vec2 uv;
out vec4 result;

uniform float time;

void main()
{
    vec2 d = (uv - 0.5) * resolution / resolution.y;
    float radius = length(d), angle = atan(d.y, d.x) + 1.5 * exp(-4.0 * radius);
    float height = sin(40.0 * radius - 3.0 * time) / (1.0 + 8.0 * radius);
    vec2 slope = vec2(dFdx(height), dFdy(height)) * resolution.y / 40.0;
    vec2 at = 0.5 + radius * vec2(cos(angle), sin(angle)) * resolution.y / resolution;
    result = vec4(texture(picture, at + 0.010 * slope).r, texture(picture, at + 0.012 * slope).g,
                  texture(picture, at + 0.014 * slope).b, 1.0);
    result.rgb += 0.2 * dot(slope, vec2(0.6, -0.8));
}

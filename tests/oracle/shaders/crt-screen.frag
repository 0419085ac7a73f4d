#version 330
// The picture on the phosphors.
uniform sampler2D picture; // the input at signal resolution
uniform sampler2D noise_tile, mask;
uniform vec2 resolution;
uniform ivec2 noise_shift;
uniform float time;
uniform float shadowmask = 0.4, scanline = 0.6, bleed = 0.35, bleed_size = 64.0, tint = 0.1;
uniform float vignette = 0.1, grain = 0.1, brightness = 0.23, contrast = 1.0;
uniform float scanline_period = 4.0; // signal rows a scanline
uniform float mask_scale = 6.0;      // mask texels a signal pixel
in vec2 uv;
out vec4 result;

const float PI = 3.14159265359;

float noise_at(vec2 p) { return texelFetch(noise_tile, (ivec2(p * resolution) + noise_shift) & 63, 0).r; }
float darkness(vec3 c) { return smoothstep(0.0, 1.0, 1.0 - (c.r + c.g + c.b) / 3.0); }

vec3 plasma()
{
    float a = uv.x + 0.1 * sin(2.0 * PI * uv.y + time);
    vec2 q = 10.0 * vec2(a, uv.y - 0.1 * sin(3.0 * PI * a + time));
    float s = dot(sin(vec4(q, q.x + q.y, length(q - 0.5)) + time), vec4(1.0));
    return 0.5 + 0.5 * vec3(sin(s), -sin(s), cos(s));
}

void main()
{
    vec2 d = abs(uv - 0.5), signal_px = uv * vec2(textureSize(picture, 0));
    float n = noise_at(uv), r = length(d);

    vec3 c = texture(picture, uv).rgb;
    vec3 smear = texture(picture, uv + vec2((0.3 - n) * bleed_size / resolution.x, 0.0)).rgb;
    vec3 spill = smear * smoothstep(vec3(0.4, 0.5, 0.3), vec3(0.9), smear) * vec3(1.0, 0.8, 0.9);
    c = min(c + bleed * (0.2 + 0.8 * darkness(c)) * spill, 1.0);

    c *= vec3(0.85 + 0.25 * uv.y, 1.0, 0.95 + 0.5 * d.x) * mix(vec3(1.0), plasma(), tint);
    c *= mix(vec3(1.0), texture(mask, mask_scale * signal_px / vec2(textureSize(mask, 0))).rgb, shadowmask);
    c *= 1.0 - scanline * (1.0 - abs(1.0 - 2.0 * fract(signal_px.y / scanline_period)));

    vec3 e = 2.0 * clamp(c + brightness, 0.0, 1.0) - 1.0;
    c = 0.5 + sign(e) * pow(abs(e), vec3(1.0 / max(contrast, 1e-4)));

    float rim = max(smoothstep(0.68, 0.7, r), smoothstep(0.48, 0.5, max(d.x, d.y)));
    float amount = mix(0.05, grain, smoothstep(0.5, 0.7, r)) * darkness(c);
    vec3 speck = vec3(n, noise_at(uv.yx), noise_at(vec2(1.0 - uv.x, uv.y)));
    result = vec4(clamp(c * (1.0 - vignette * rim) + amount * speck, 0.0, 1.0), 1.0);
}

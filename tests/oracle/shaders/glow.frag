#version 330
// A zoom blur split into a spectrum, added to the picture.
uniform sampler2D picture, noise_tile, spectrum;
uniform vec2 resolution;
uniform ivec2 noise_shift;
uniform float strength = 0.75, aberration = 0.75, size = 8.0, zoom = 0.3;
in vec2 uv;
out vec4 result;

void main()
{
    float n = texelFetch(noise_tile, (ivec2(uv * resolution) + noise_shift) & 63, 0).r;
    vec3 sum = vec3(0.0);
    for (int tap = 0; tap < 8; tap++) {
        float s = (float(tap) + n) / 8.0, e = 2.0 * s - 1.0, z = e * zoom;
        vec2 d = uv - 0.5 + vec2(e * size / resolution.x, 0.0);
        vec3 hue = mix(vec3(1.0), texture(spectrum, vec2(s, 0.5)).rgb, aberration);
        sum += hue * texture(picture, 0.5 + d * (1.0 + z * length(d)) / (1.0 - z)).rgb;
    }
    vec3 halo = min(sum * strength / 9.0, vec3(0.3, 0.425, 0.5));
    result = vec4(min(texture(picture, uv).rgb + halo, 1.0), 1.0);
}

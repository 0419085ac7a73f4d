#version 330
// The curved glass and the bezel that mirrors it.
uniform sampler2D picture, noise_tile;
uniform vec2 resolution;
uniform ivec2 noise_shift;
uniform float distortion = 0.25, reflection = 0.3, specular = 0.1;
uniform vec3 specular_color = vec3(0.9, 0.75, 1.0);
uniform vec2 specular_offset = vec2(0.2, -0.2);
in vec2 uv;
out vec4 result;

float noise_at(vec2 p) { return texelFetch(noise_tile, (ivec2(p * resolution) + noise_shift) & 63, 0).r; }
vec2 bulge(vec2 d) { return d * (1.0 + distortion * length(d)); }
float box(vec2 d) { return max(abs(d.x), abs(d.y)); }

void main()
{
    vec2 d = uv - 0.5, w = bulge(d);
    float n = noise_at(uv);

    vec2 m = 0.5 - abs(mod(w + 0.5, 2.0) - 1.0);
    float corner = 1.0 - 2.0 * max(abs(m.x) + abs(m.y) - 0.75, 0.0);
    m *= 1.0 - 0.4 * distortion * smoothstep(0.4, 0.7, length(d));
    m += 8.0 / resolution * smoothstep(0.4, 0.625, length(w))
         * (2.0 * vec2(n, noise_at(m.yx + 0.5)) - 1.0);
    float shine = reflection * smoothstep(0.4, 0.5, box(m)) * corner * corner * corner;

    vec3 c = mix(texture(picture, w + 0.5).rgb, shine * texture(picture, m + 0.5).rgb,
                 smoothstep(0.49, 0.5, box(w)));
    float lamp = length(bulge(d - specular_offset)) + 0.1 * n;
    c += specular * specular_color * (1.0 - smoothstep(0.0, 0.3, lamp));
    result = vec4(clamp(c, 0.0, 1.0), 1.0);
}

// Layers of noise from an integer hash, which bend the picture.
#version 330
uniform sampler2D picture;
uniform vec2 resolution;
in vec2 uv;
out vec4 result;

float hash(ivec2 cell)
{
    uint bits = uint(cell.x) * 374761393u + uint(cell.y) * 668265263u;
    bits = (bits ^ bits >> 13) * 1274126177u;
    return float((bits ^ bits >> 16) & 0xffffu) / 65535.0;
}

float noise(vec2 p)
{
    ivec2 cell = ivec2(floor(p));
    vec2 f = smoothstep(0.0, 1.0, fract(p));
    return mix(mix(hash(cell), hash(cell + ivec2(1, 0)), f.x),
               mix(hash(cell + ivec2(0, 1)), hash(cell + 1), f.x), f.y);
}

float layers(vec2 p)
{
    float sum = 0.0;
    for (float weight = 0.5; weight > 0.02; weight *= 0.5) {
        sum += weight * noise(p);
        p = mat2(1.6, 1.2, -1.2, 1.6) * p;
    }
    return sum;
}

void main()
{
    float bend = layers(6.0 * uv), cloud = layers(4.0 * uv + 2.0 * bend);
    vec3 behind = texture(picture, uv + 0.05 * (vec2(bend, cloud) - 0.5)).rgb;
    result = vec4(mix(behind, vec3(1.0), smoothstep(0.45, 0.9, cloud)), 1.0);
}

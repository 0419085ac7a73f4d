#version 330
// One look-up in the radial table, to be blended by addition.
uniform sampler2D table;
uniform vec3 tint;
in vec2 offset;
flat in float row, gain;
out vec4 result;

void main() {
    float column = (length(offset) * 511.0 + 0.5) / 512.0;
    result = vec4(tint * (gain * texture(table, vec2(column, row)).r), 0.0);
}

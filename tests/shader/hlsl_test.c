// HLSL's operators and intrinsics, against Microsoft's definitions worked out in doubles. Each is
// tried on constants, which glslang folds itself, and on values that no compiler can know.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/scalar.h"
#include "support/render.h"
#include "support/unit.h"

typedef struct {
    const char *code; // an expression, perhaps after statements
    double want;
} Case;

#define AS_IN_C(expression)     \
    {                           \
#expression, expression \
    }

static const double x = -1.25, y = 2.5, z = 0.75;
static const int i = -7, j = 3;
static const unsigned u = 0xf0000064;

static const char DECLARATIONS[] =
    "#define VALUES(C, o) C float x = o - 1.25, y = o + 2.5, z = o + 0.75;"
    " C int i = int(o) - 7, j = int(o) + 3; C uint u = uint(o) + 0xf0000064u;"
    " C float3 v = {x, y, z}, w = {z, x, 2}; C int3 k = {i, j, 2};"
    " C float2x2 m = {o + 1, 2, 3, 4}, n = {x, y, z, 4}; C float2x3 r = {v, w};"
    " C int2x2 q = {i, j, 2, 5};\n"
    "struct Pair { float m; float2x2 x[2]; float2x2 first() { return x[0] * x[0]; } };\n"
    "typedef matrix<float, 2, 2> Square;\n"
    "Square twice(Square a) { return 2 * a; } float twice(float a) { return 2 * a; }\n"
    "bool bump(inout int count) { return ++count > 0; }\n"
    "Texture2D picture; SamplerState how;\n";

static void check_with(const char *values, const Case *cases, int count)
{
    Arena arena = {0};
    const char *body = "";
    for (int c = 0; c < count; c++) {
        const char *last = strrchr(cases[c].code, ';');
        last = last ? last + 1 : cases[c].code;
        body = arena_format(&arena, "%sif (int(at.x / 2) == %d) { %.*s result = %s; }\n", body, c,
                            (int)(last - cases[c].code), cases[c].code, last);
    }
    const char *path =
        write_test_file("cases.hlsl",
                        "%sfloat4 shade(float4 at : SV_Position) : SV_Target {\n"
                        "%s float result = 0;\n%s"
                        "return (asuint(result) >> uint4(0, 8, 16, 24) & 255) / 255.0; }\n",
                        DECLARATIONS, values, body);
    const Texture input = blank_picture((Size){4, 2}, FORMAT_RGBA8);
    for (int t = 0; t < 8; t++)
        set_pixel(&input, t % 4, t / 4, (Pixel){t * 10 / 255.0, 0, 0, 1});
    const Texture got = render_chain(arena_format(&arena, "%s=size=%dx2", path, 2 * count), &input);
    int wrong = 0;
    for (int c = 0; c < count; c++) {
        float value;
        memcpy(&value, (const uint32_t *)texture_row(&got, 0) + (size_t)2 * c, sizeof value);
        if (fabs(value - cases[c].want) <= 2e-5 * fmax(1, fabs(cases[c].want)))
            continue;
        print_error("%s is %g, not %g\n", cases[c].code, value, cases[c].want);
        wrong++;
    }
    arena_release(&arena);
    expect(!wrong, "%d are wrong with %s", wrong, values);
}

static void check(const Case *cases, int count)
{
    check_with("VALUES(, floor(at.y / 9))", cases, count);
    check_with("VALUES(const, 0.0)", cases, count);
}

TEST(operators_on_numbers_are_those_of_c)
{
    const Case cases[] = {
        AS_IN_C(x + y * z - x / y),
        {"i / j", -2},
        AS_IN_C(i % j),
        AS_IN_C(-i % -j),
        AS_IN_C(i % 4),
        AS_IN_C(u % 7),
        {"u / 65536", 0xf000},
        AS_IN_C(i >> 1),
        AS_IN_C(u >> 28),
        AS_IN_C(j << 4),
        AS_IN_C(i & 13),
        AS_IN_C(i | 4),
        AS_IN_C(i ^ j),
        AS_IN_C(~i),
        AS_IN_C(!z),
        AS_IN_C(!i),
        AS_IN_C(i * z),
        AS_IN_C((int)x),
        AS_IN_C((x < y) + (y >= z) + (i != j)),
        AS_IN_C(-(x < y)),
        {"~(x < y)", -2},
        AS_IN_C(z && i),
        AS_IN_C(z ? i : y),
        AS_IN_C(010 + 0x1e + 1e-1),
        {"x % z", fmod(x, z)},
        {"y % -z", fmod(y, -z)},
        {"i % y", fmod(i, y)},
        {"2 * y % 1.5e+0 * 3", fmod(2 * y, 1.5) * 3},
        {"(v % z).x", fmod(x, z)},
        {"(k % 3).x", -1},
        {"(k % int3(4, 2, 1)).x", -3},
        {"i < 1u", 0},
        {"j << (j + 30)", 6},
        {"uint(floor(at.y / 9) + x)", 0},
        {"uint2(floor(at.y / 9) + v.xy).y", 2},
        {"(bool)z", 1},
        {"(x, y)", y},
        {"(v > 0 ? v : w).x", z},
        {"(v > 0 && w > 0).z", 1},
        {"(v > 0 || w < 0).x", 0},
        {"(v == float3(0, y, 0)).y", 1},
        {"(!float2(0, z)).x", 1},
        {"float a = x; a %= z; a", fmod(x, z)},
        {"int a = i; a %= j; a", i % j},
        {"int a = i; a *= z; a", (int)(i * z)},
        {"int a = j; a += x; a", (int)(j + x)},
        {"int a = i; a /= y; a", (int)(i / y)},
        {"int3 a = k; a.xy *= z; a.x + a.z", -3},
        {"int a[2] = {8, 4}, c = 0; a[c++] *= z; a[0] + 10 * c", 16},
        {"int a = j; a <<= 2; a |= 1; a ^= 4; a &= 14; a >>= 1; a", 4},
        {"float a = z; float b = a++; --a + b", 2 * z},
        {"bool a = false; a += z; a", 1},
        {"int c = 0; bool b = x > 0 && bump(c); 10 * c + b", 10},
        {"int c = 0; bool b = x < 0 || z && c++; 10 * c + b", 11},
        {"int c = 0; bool b = x < 0 ? bump(c) : bump(c); c", 2},
        {"const int size = 7 % 4; float a[size * 2 % 4] = {x, y}; a[1]", y},
    };
    check(cases, COUNT_OF(cases));
}

TEST(operators_on_matrices_work_part_by_part)
{
    const Case cases[] = {
        {"(m * n)[0].y", 2 * y},
        {"(r * r)[1].z", 4},
        {"(m * n * m)._21", 9 * z},
        {"(m / n)._m01", 2 / y},
        {"(m + n - 1)[1][0]", 2 + z},
        {"(m * z)[1].x", 3 * z},
        {"(2 / m)[1].y", 0.5},
        {"(m / 2)[1].x", 1.5},
        {"(n % z)[0].x", fmod(x, z)},
        {"(-n % m)[0].y", fmod(-y, 2)},
        {"((m + 1) * -n)[0].y", -3 * y},
        {"float2x2 a = m; a *= n; a[0].y", 2 * y},
        {"float2x2 a = m; a *= 2; a[0].y", 4},
        {"float2x2 a = n; a %= m; a[0].x", -0.25},
        {"(m < n)[0].y", 1},
        {"(m < n)[1].x", 0},
        {"(m >= y + 0.5)[1].x", 1},
        {"any(m == n)", 1},
        {"all(m != n)", 0},
        {"all(m)", 1},
        {"any(m - m)", 0},
        {"(m > 1 && n > 1)[0].y", 1},
        {"(!(m - 2))[0].y", 1},
        {"(m > n ? m : n)[0].y", y},
        {"(m > n ? m : n)[1].x", 3},
        {"(q * q)[0].y", 9},
        {"(q + 1)[0].x", -6},
        {"(q / 2)[0].x", -3},
        {"(q % 4)[0].x", -3},
        {"(q * m)[1].x", 6},
        {"(q * z)[0].y", 3 * z},
        {"(q << 1 | 1)[1].y", 11},
        {"(-q)[0].x", 7},
        {"((float2x2)z)[0].y", z},
        {"float2x2 a = y; a[1].x", y},
        {"((float2x2)r)[1].y", x},
        {"float2x2(float4(v, 1))[1].x", z},
        {"((float4)m).y", 2},
        {"m._12_21.y", 3},
        {"(2 * r)._m12_m00_m01.x", 4},
        {"float2x2 a = m; a._21_12 = v.xy; a[1].x", x},
        {"Pair p; p.m = z; p.x[0] = m; p.x[1] = n; (p.x[0] * p.x[1])[0].y + p.m * p.m",
         2 * y + z * z},
        {"Pair p; p.x[0] = m; (p.first() * n)[0].y", 4 * y},
        {"(twice(m) * twice(n))[0].y + twice(z) * twice(z)", 8 * y + 4 * z * z},
        {"(transpose(m) * abs(n))[0].y", 3 * y},
        {"(mul(m, m) * mul(2, m))[0].y", 40},
        {"(mul(m, v.xy) * mul(v.xy, m)).x", (x + 2 * y) * (x + 3 * y)},
        {"mul(m, r)[1].z", 3 * z + 8},
        {"mul(r, v).y", z * x + x * y + 2 * z},
        {"mul(v, w)", x * z + y * x + 2 * z},
        {"mul(q, q)[0].y", -6},
        {"mul(q, k.xy).y", 1},
        {"mul(q, 2)[0].y", 6},
        {"mul(q, v.xy).y", 2 * x + 5 * y},
        {"determinant(m)", -2},
        {"transpose(r)[2].x", z},
        {"fmod(n, m)[0].x", -0.25},
        {"ldexp(n, m)[1].x", 8 * z},
        {"mad(m, n, m)[0].y", 2 * y + 2},
        {"sign(n)[0].x", -1},
        {"rcp(m)[1].y", 0.25},
        {"sqrt(m)[1].y", 2},
        {"pow(m, n)[0].y", pow(2, y)},
        {"lerp(m, n, z)[0].y", 2 + z * (y - 2)},
        {"saturate(n)[0].y", 1},
        {"max(m, n)[0].y", y},
        {"step(m, n)[0].y", 1},
        {"log10(m)[0].y", log10(2)},
        {"frac(n)[0].x", 0.75},
        {"isfinite(m)[0].y", 1},
    };
    check(cases, COUNT_OF(cases));
}

TEST(scalars_are_converted_and_spread)
{
    const Case cases[] = {
        {"mul(j, v).y + mul(k, v)", 3 * y - 7 * x + 3 * y + 2 * z},
        {"((float2x2)3)[0].y + ((float3x3)j)[2].x + ((float2x2)true)[1].x", 7},
        {"((int2x2)y)[1].x", 2},
        {"2.5h * j", 7.5},
        {"float3 a[] = {x, y, z, 4, 5, 6,}; a[1].x + a[0].y", 4 + y},
        {"float2x2 a[2] = {1, 2, 3, 4, x, y, z, 8}; a[1][1].x", z},
        {"struct Two { float a, b; }; Two t[] = {1, 2, x, y}; t[1].a", x},
    };
    check(cases, COUNT_OF(cases));
}

TEST(intrinsics_of_numbers)
{
    const Case cases[] = {
        AS_IN_C(acos(z)),
        AS_IN_C(asin(z)),
        AS_IN_C(atan(x)),
        AS_IN_C(atan2(z, x)),
        AS_IN_C(ceil(x)),
        AS_IN_C(cos(x)),
        AS_IN_C(cosh(x)),
        AS_IN_C(exp(x)),
        AS_IN_C(exp2(x)),
        AS_IN_C(floor(x)),
        AS_IN_C(fmod(x, z)),
        AS_IN_C(fmod(y, -z)),
        AS_IN_C(fmod(i, 4)),
        AS_IN_C(ldexp(x, j)),
        AS_IN_C(log(y)),
        AS_IN_C(log10(y)),
        AS_IN_C(log2(y)),
        AS_IN_C(pow(y, x)),
        AS_IN_C(pow(j, 2)),
        AS_IN_C(sin(x)),
        AS_IN_C(sinh(x)),
        AS_IN_C(sqrt(j)),
        AS_IN_C(tan(x)),
        AS_IN_C(tanh(x)),
        AS_IN_C(trunc(x)),
        AS_IN_C(floor(j) / 2),
        {"abs(x)", -x},
        {"abs(i) / 2", 3},
        {"abs(u) >> 28", 15},
        {"fmod(v, 1).x", -0.25},
        {"ldexp(y, z)", y * exp2(z)},
        {"ldexp(v, 2).x", 4 * x},
    };
    check(cases, COUNT_OF(cases));
}

TEST(intrinsics_that_c_lacks)
{
    const Case cases[] = {
        {"clamp(y, 0, 1)", 1},
        {"clamp(i, -1.5, 2)", -1.5},
        {"clamp(i, -5, 2) / 2", -2},
        {"max(i, z)", z},
        {"min(j, y)", y},
        {"max(i, j) / 2", 1},
        {"min(u, 5)", 5},
        {"degrees(z)", z * 180 / PI},
        {"radians(j)", j * PI / 180},
        {"frac(x)", x - floor(x)},
        {"round(y)", 2},
        {"round(y + 1)", 4},
        {"round(-y)", -2},
        {"rcp(y)", 1 / y},
        {"rcp(j)", 1.0 / j},
        {"rsqrt(y)", 1 / sqrt(y)},
        {"saturate(x)", 0},
        {"saturate(j) / 2", 0.5},
        {"sign(x)", -1},
        {"sign(y) / 2", 0},
        {"sign(v).x * z", -z},
        {"sign(i)", -1},
        {"sign(u)", 1},
        {"sign(x - x)", 0},
        {"step(z, z)", 1},
        {"step(y, z)", 0},
        {"step(0, j) / 2", 0.5},
        {"lerp(x, y, z)", x + z * (y - x)},
        {"lerp(i, j, z)", i + z * (j - i)},
        {"smoothstep(0, 1, z)", z * z * (3 - 2 * z)},
        {"smoothstep(1, 0, z)", 1 - z * z * (3 - 2 * z)},
        {"mad(x, y, z)", x * y + z},
        {"mad(i, j, 2)", i * j + 2},
        {"mad(i, z, 1)", i * z + 1},
        {"mad(u, 2, 1) & 255", 201},
        {"float e; float f = frexp(y, e); f + 10 * e", 20.625},
        {"float3 e; float3 f = frexp(v, e); f.x + 10 * e.x", 9.375},
        {"float e; float f = modf(x, e); f + 10 * e", -10.25},
        {"int e; float f = modf(x, e); f + 10 * e", -10.25},
        {"float s, c; sincos(x, s, c); s + 10 * c", sin(x) + 10 * cos(x)},
        {"float2 s = v.xy, c; sincos(s, s, c); c.y", cos(y)},
        {"isnan(sqrt(x))", 1},
        {"isinf(y / (x - x))", 1},
        {"isinf(y)", 0},
        {"isfinite(y)", 1},
        {"isfinite(sqrt(v)).x", 0},
        {"isinf(1.#INF)", 1},
    };
    check(cases, COUNT_OF(cases));
}

TEST(intrinsics_of_vectors_and_bits)
{
    const double dot = x * z + y * x + 2 * z, length = sqrt(x * x + y * y + z * z);
    const Case cases[] = {
        {"dot(v, w)", dot},
        {"dot(k, k)", 62},
        {"dot(k, v)", i * x + j * y + 2 * z},
        {"dot(v, 1)", x + y + z},
        {"dot(x, y)", x * y},
        {"dot(i, j)", i * j},
        {"length(v)", length},
        {"length(x)", -x},
        {"distance(v, 2 * v)", length},
        {"normalize(v).x", x / length},
        {"cross(v, w).x", 2 * y - z * x},
        {"reflect(v, w).x", x - 2 * dot * z},
        {"refract(float2(0.6, -0.8), float2(0, 1), z).y", -sqrt(1 - z * z * 0.36)},
        {"refract(float2(0.6, -0.8), float2(0, 1), y).y", 0},
        {"faceforward(v, v, w).x", x},
        {"faceforward(v, v, v).x", -x},
        {"all(v)", 1},
        {"all(k - 2)", 0},
        {"any(z)", 1},
        {"any(v - v)", 0},
        {"lit(z, z, y).y", z},
        {"lit(z, z, y).z", pow(z, y)},
        {"lit(x, z, y).z", 0},
        {"lit(z, x, y).z + lit(x, x, y).x", 1},
        {"dot(dst(v.xyzx, w.xyzx), float4(1, 2, 4, 8))", 1 + 2 * y * x + 4 * z + 8 * z},
        {"D3DCOLORtoUBYTE4(float4(z, 0, 1, 0)).z", 191},
        {"asuint(x) >> 20", 0xbfa},
        {"asint(x) >> 20", -0x406},
        {"asfloat(0x3f400000 + j - 3)", z},
        {"asfloat(u & 0x40000000)", 2},
        {"asfloat(x)", x},
        {"asint(i)", i},
        {"asint(u) >> 28", -1},
        {"asuint(i) >> 28", 15},
        {"asuint(v).x >> 20", 0xbfa},
        {"countbits(u)", 7},
        {"reversebits(u) & 255", 15},
        {"firstbithigh(u)", 31},
        {"firstbithigh(j)", 1},
        {"firstbithigh(i)", 2},
        {"firstbithigh(j - 3)", -1},
        {"firstbitlow(u)", 2},
        {"f32tof16(x)", 0xbd00},
        {"f32tof16(v).y", 0x4100},
        {"f32tof16(z + 0.0004)", 0x3a00},
        {"f32tof16(y * 1e9)", 0x7bff},
        {"f16tof32(0x7bd00 + j - 3)", x},
        {"f16tof32(uint2(j, 0x4100)).y", y},
        {"dot(msad4(0xA100B2C3, uint2(0xD7B0C372, 0x4F57C2A3), uint4(1, 2, j, 4)), uint4(1, 2, 3, "
         "4))",
         153 + 2 * 6 + 3 * 92 + 4 * 113},
        {"ddx(at.x * y) + ddy(at.x)", y},
        {"ddy(at.y * x)", x},
        {"length(int2(j, 4)) + exp2(min(j, 4)) + sqrt(int2(j, 4)).y", 5 + 8 + 2},
        {"saturate(bool2(j, i)).x + asfloat(asint(y))", 1 + y},
        {"unsigned int a = i; a >> 28", 15},
        {"fwidth(x * at.x + at.y)", 1 - x},
        {"ddx_fine(at.x) + ddx_coarse(at.x) + ddy_fine(at.y) + ddy_coarse(at.y)", 4},
        {"result = 1; clip(v); 1", 0},
        {"clip(abs(k)); clip(z); 1", 1},
        {"clip(k); 1", 0},
        {"clip(n); 1", 0},
        {"at.w", 1},
    };
    check(cases, COUNT_OF(cases));
}

TEST(textures_are_read_from_the_top_left)
{
    static const Case cases[] = {
        {"255 * picture.Sample(how, float2(0.375, z)).r", 50},
        {"255 * picture.Sample(how, float2(0.375, z), int2(1, -1)).r", 20},
        {"255 * picture.SampleLevel(how, float2(0.5, z), 0).r", 55},
        {"255 * picture.SampleBias(how, float2(0.375, z), -1).r", 50},
        {"255 * picture.SampleGrad(how, float2(0.375, z), 0, 0).r", 50},
        {"255 * picture.Load(int3(j, 1, 0)).r", 70},
        {"255 * picture[int2(j, 0)].r", 30},
        {"picture.Load(int3(4, 1, 0)).a", 0},
        {"255 * dot(picture.Gather(how, 0.5), float4(1, 2, 4, 8))", 50 + 2 * 60 + 4 * 20 + 8 * 10},
        {"uint a, b; picture.GetDimensions(a, b); 10 * a + b", 42},
        {"float a, b; picture.GetDimensions(a, b); a / b", 2},
    };
    check(cases, COUNT_OF(cases));
}

TEST(direct3d_9_reads_textures_alike)
{
    const Texture input = random_picture((Size){8, 4}, FORMAT_RGBA8, false, 1);
    const char *path = write_test_file(
        "nine.hlsl",
        "sampler s : register(s0);\nfloat4 at(sampler2D s, float2 t) { return tex2D(s, t); }\n"
        "float4 main(float2 t : TEXCOORD0) : COLOR {\n"
        "return (at(s, t) + tex2D(s, t, 0, 0) + tex2Dgrad(s, t, 0, 0) +\n"
        "tex2Dlod(s, float4(t, 9, 0)) + tex2Dbias(s, float4(t, 9, -1)) +\n"
        "tex2Dproj(s, float4(2 * t, 9, 2))) / 6; }\n");
    const Texture got = render_chain(path, &input);
    assert_true(pictures_identical(&got, &input));
}

TEST(a_uniform_keeps_its_default)
{
    const Texture input = flat_picture((Size){1, 1}, (Pixel){0, 0, 0, 1});
    const char *path = write_test_file(
        "defaults.hlsl", "float gain <string UIName = \"Gain\";> = 0.8; \n"
                         "namespace n { float2x2 turn = 0.5; }\n"
                         "float4 main() : SV_Target { return gain * n::turn[1][0]; }\n");
    const Texture got = render_chain(path, &input);
    assert_near(pixel_at(&got, 0, 0).r, 0.4, 0.5 / 255);
}

TEST(a_shader_may_define_an_intrinsic_or_use_its_name)
{
    const Texture input = flat_picture((Size){1, 1}, (Pixel){0, 0, 0, 1});
    const char *path = write_test_file(
        "own.hlsl",
        "float fmod(float a, float b) { return a - b * floor(a / b); }\n"
        "float4 main() : SV_Target { float lit = 0.6; return fmod(-0.4, 1.0) * lit; }\n");
    const Texture got = render_chain(path, &input);
    assert_near(pixel_at(&got, 0, 0).r, 0.36, 0.5 / 255);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_on_numbers_are_those_of_c),
        cmocka_unit_test(operators_on_matrices_work_part_by_part),
        cmocka_unit_test(scalars_are_converted_and_spread),
        cmocka_unit_test(intrinsics_of_numbers),
        cmocka_unit_test(intrinsics_that_c_lacks),
        cmocka_unit_test(intrinsics_of_vectors_and_bits),
        cmocka_unit_test(textures_are_read_from_the_top_left),
        cmocka_unit_test(direct3d_9_reads_textures_alike),
        cmocka_unit_test(a_uniform_keeps_its_default),
        cmocka_unit_test(a_shader_may_define_an_intrinsic_or_use_its_name),
    };
    return cmocka_run_group_tests_name("hlsl", tests, NULL, release_pictures);
}

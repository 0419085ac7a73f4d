#include "base/rational.h"

typedef __int128 Wide;

static Wide magnitude(Wide x)
{
    return x < 0 ? -x : x;
}

static Rational reduce(Wide num, Wide den)
{
    Wide divisor = magnitude(den);
    for (Wide rest = magnitude(num); rest != 0;) {
        Wide next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    if (den < 0)
        divisor = -divisor;
    num /= divisor;
    den /= divisor;
    while (magnitude(num) > INT64_MAX || den > INT64_MAX) {
        num /= 2;
        den = (den + 1) / 2;
    }
    return (Rational){(int64_t)num, (int64_t)den};
}

static int64_t divide_down(Wide num, Wide den)
{
    return (int64_t)(num / den - (num % den < 0));
}

Rational rational(int64_t num, int64_t den)
{
    return reduce(num, den);
}

Rational rational_add(Rational a, Rational b)
{
    return reduce((Wide)a.num * b.den + (Wide)b.num * a.den, (Wide)a.den * b.den);
}

Rational rational_subtract(Rational a, Rational b)
{
    return reduce((Wide)a.num * b.den - (Wide)b.num * a.den, (Wide)a.den * b.den);
}

Rational rational_multiply(Rational a, Rational b)
{
    return reduce((Wide)a.num * b.num, (Wide)a.den * b.den);
}

Rational rational_divide(Rational a, Rational b)
{
    return reduce((Wide)a.num * b.den, (Wide)a.den * b.num);
}

int rational_compare(Rational a, Rational b)
{
    Wide left = (Wide)a.num * b.den, right = (Wide)b.num * a.den;
    return (left > right) - (left < right);
}

int64_t rational_floor(Rational a)
{
    return divide_down(a.num, a.den);
}

int64_t rational_ceil(Rational a)
{
    return divide_down((Wide)a.num + a.den - 1, a.den);
}

int64_t rational_round(Rational a)
{
    return divide_down(2 * (Wide)a.num + a.den, 2 * (Wide)a.den);
}

double rational_to_double(Rational a)
{
    return (double)a.num / (double)a.den;
}

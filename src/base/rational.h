// Exact times and rates.
#pragma once

#include <stdint.h>

// The denominator is positive. Results are in lowest terms; one that cannot fit is approximated.
typedef struct {
    int64_t num, den;
} Rational;

#define RATIONAL_ZERO ((Rational){0, 1})

// The denominator, and a divisor below, must not be zero.
Rational rational(int64_t num, int64_t den);
Rational rational_add(Rational a, Rational b);
Rational rational_subtract(Rational a, Rational b);
Rational rational_multiply(Rational a, Rational b);
Rational rational_divide(Rational a, Rational b);

// Negative, zero or positive, as a is less than, equal to or greater than b.
int rational_compare(Rational a, Rational b);

int64_t rational_floor(Rational a);
int64_t rational_ceil(Rational a);
// Halves round up.
int64_t rational_round(Rational a);
double rational_to_double(Rational a);

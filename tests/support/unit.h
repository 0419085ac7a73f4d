// cmocka, with the headers that it needs before it.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

// Its short name is also that of base/error.h's macro.
#undef fail

#define TEST(name) static void name(__attribute__((unused)) void **state)

// Fails the test with a message. Unlike cmocka's own, it is declared never to return.
_Noreturn void fail_test(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define expect(condition, ...) ((condition) ? (void)0 : fail_test(__VA_ARGS__))

#define assert_near(got, want, tolerance) check_near(got, want, tolerance, #got, __FILE__, __LINE__)
void check_near(double got, double want, double tolerance, const char *what, const char *file,
                int line);

void assert_contains(const char *text, const char *part);

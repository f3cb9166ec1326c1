/* What every C test includes: cmocka, and assertions that suit this library. */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/status.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Fails on NaN, which cmocka's own comparison lets pass. */
#define assert_near(actual, expected, tolerance) \
    check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define assert_ok(call) check_status(call, TROP_OK, "", __FILE__, __LINE__)
/* The call returns this status, with a message that contains these words. */
#define assert_fails(call, status, words) check_status(call, status, words, __FILE__, __LINE__)

void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line);
void check_status(trop_status actual, trop_status expected, const char *words, const char *file,
                  int line);

/* A path in a folder that is removed when the program ends. */
const char *scratch_path(const char *name);
/* The same, after writing this text there. */
const char *scratch_file(const char *name, const char *text);
void remove_scratch_tree(const char *path);

#endif

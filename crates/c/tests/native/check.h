/* Assertions, and short ways to make objects. It is both C99 and C++17. */

#ifndef CHECK_H
#define CHECK_H

#include <inferkit.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define CHECK(holds) check((holds), #holds, __FILE__, __LINE__)
#define OK(call) CHECK((call) == INFERKIT_OK)
/* The call gives INFERKIT_ERROR_<status>, with `cause` in its message. */
#define FAILS(status, cause, call) CHECK((call) == INFERKIT_ERROR_##status && strstr(inferkit_last_error(), cause))

static inline void check(bool holds, const char *code, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: %s\nThe last error is: %s\n", file, line, code, inferkit_last_error());
    abort();
}

static inline inferkit_str str(const char *text) { return inferkit_str_of(text); }

static inline bool is(inferkit_str text, const char *expected) {
    return text.data && text.len == strlen(expected) && !memcmp(text.data, expected, text.len);
}

static inline inferkit_sampling *sampling_of(const char *json) {
    inferkit_sampling *sampling;
    OK(inferkit_sampling_new(str(json), NULL, 1000, &sampling));
    return sampling;
}

static inline inferkit_sampler *sampler_of(const char *json) {
    inferkit_sampling *sampling = sampling_of(json);
    inferkit_sampler *sampler;
    OK(inferkit_sampler_new(sampling, &sampler));
    inferkit_sampling_free(sampling);
    return sampler;
}

#endif

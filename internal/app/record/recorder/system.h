// Access to the system that is safe in a signal handler, is no point of cancellation,
// and passes by this library's own wrappers.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#define EXPORTED __attribute__((visibility("default")))
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

#define MICROSECOND INT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

static inline int64_t read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static inline int64_t now(void) { return read_clock(CLOCK_MONOTONIC); }

// own_bytes_read counts what this library reads, which is not the program's I/O.
extern _Atomic uint64_t own_bytes_read;

int system_open(const char *path, int flags);
ssize_t system_read(int file, void *data, size_t size);
ssize_t system_write(int file, const void *data, size_t size);
void system_close(int file);

// read_text puts the start of a file into text, with a closing zero. The text is empty if that fails.
void read_text(const char *path, char *text, size_t size);

// take_number reads the digits at *text, in base 10 or 16, and moves past them and one more character.
uint64_t take_number(const char **text, unsigned base);

// A thread that waits for a file or for another thread gets no samples, and would seem to compute.
// So these calls are recorded, when they are long. A sleep is the program's own time, and gets samples.
#include <pthread.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

#include "events.h"
#include "wrapper.h"

#define SHORTEST (50 * MICROSECOND)

// A sleep inside I/O, as a library makes before it tries again, is part of that.
static bool is_in_pause(void) { return this_thread != NULL && this_thread->activity == IN_PAUSE; }

// Signal handlers call some of these, and must not be the first to look for them.
#define BLOCKING(site_class, result, symbol, list, may_be_long, end)                                                             \
    static struct next next_##symbol = {.name = #symbol};                                                                        \
    __attribute__((constructor)) static void find_##symbol(void) { next_function(&next_##symbol, NULL); }                        \
    WRAPPER(result, symbol, list) {                                                                                              \
        static const struct site site = {.class = (site_class), .name = #symbol};                                                \
        __typeof__(symbol) *real = (__typeof__(symbol) *)next_function(&next_##symbol, CALLER);                                  \
        int64_t begin = (may_be_long) ? begin_pause() : 0;                                                                       \
        result returned = real ARGUMENTS(list);                                                                                  \
        UNPACK end;                                                                                                              \
        return returned;                                                                                                         \
    }

#define PAUSE(site_class, result, symbol, list, may_be_long)                                                                     \
    BLOCKING(site_class, result, symbol, list, may_be_long, (end_pause(&site, begin, SHORTEST, CALLER)))
#define SLEEP(result, symbol, list) BLOCKING(CLASS_SLEEP, result, symbol, list, !is_in_pause(), (end_sleep(&site, begin, CALLER)))

#define DESCRIPTOR (int, file)
#define INTO (void *, data), (size_t, size)
#define FROM (const void *, data), (size_t, size)
#define PARTS (const struct iovec *, parts), (int, count)
#define OFFSET (off_t, offset)
#define STREAM (FILE *, stream)

PAUSE(CLASS_FILE, ssize_t, read, (DESCRIPTOR, INTO), true)
PAUSE(CLASS_FILE, ssize_t, write, (DESCRIPTOR, FROM), true)
PAUSE(CLASS_FILE, ssize_t, pread, (DESCRIPTOR, INTO, OFFSET), true)
PAUSE(CLASS_FILE, ssize_t, pwrite, (DESCRIPTOR, FROM, OFFSET), true)
PAUSE(CLASS_FILE, ssize_t, pread64, (DESCRIPTOR, INTO, OFFSET), true)
PAUSE(CLASS_FILE, ssize_t, pwrite64, (DESCRIPTOR, FROM, OFFSET), true)
PAUSE(CLASS_FILE, ssize_t, readv, (DESCRIPTOR, PARTS), true)
PAUSE(CLASS_FILE, ssize_t, writev, (DESCRIPTOR, PARTS), true)
PAUSE(CLASS_FILE, int, fsync, (DESCRIPTOR), true)
PAUSE(CLASS_FILE, int, fdatasync, (DESCRIPTOR), true)
PAUSE(CLASS_FILE, int, fflush, (STREAM), true)
PAUSE(CLASS_FILE, int, fclose, (STREAM), true)
// Small items mostly go to a buffer, in less time than the clock takes to read.
PAUSE(CLASS_FILE, size_t, fread, (INTO, (size_t, count), STREAM), (size * count) >= 1024)
PAUSE(CLASS_FILE, size_t, fwrite, (FROM, (size_t, count), STREAM), (size * count) >= 1024)

PAUSE(CLASS_THREAD_WAIT, int, pthread_join, ((pthread_t, id), (void **, value)), true)
PAUSE(CLASS_THREAD_WAIT, int, pthread_barrier_wait, ((pthread_barrier_t *, barrier)), true)

#define DURATIONS (const struct timespec *, wanted), (struct timespec *, left)

SLEEP(unsigned, sleep, ((unsigned, seconds)))
SLEEP(int, usleep, ((useconds_t, microseconds)))
SLEEP(int, nanosleep, (DURATIONS))
SLEEP(int, clock_nanosleep, ((clockid_t, clock), (int, flags), DURATIONS))

// Events are what the wrappers record: visits of sites, which nest, and pauses.
#pragma once

#include "totals.h"

// These need a thread that is writing. Tests that have failed must be recorded before anything else.
void record_misses(struct thread *t);
void record_enter(struct thread *t, uint32_t node, enum site_class class, int64_t time);
void record_leave(struct thread *t, int64_t time);
void record_thread_end(struct thread *t);

static inline void flush_misses(struct thread *t) {
    if (t->misses.count > 0) {
        record_misses(t);
    }
}

// DETAIL records more about the MPI call that is open.
#define DETAIL(t, kind, ...)                                                                                                     \
    do {                                                                                                                         \
        if (!(t)->summing) {                                                                                                     \
            PUT(&(t)->stream, kind, __VA_ARGS__);                                                                                \
        }                                                                                                                        \
    } while (0)

// begin_event returns the calling thread, which is then writing; or NULL if nothing can be recorded now.
struct thread *begin_event(void);

// These enter a site, and return the thread that must leave it, or NULL. The site stands by itself,
// or at the end of the present stack, or below the code at an address.
struct thread *enter_site(const struct site *site);
struct thread *enter_site_here(const struct site *site, const void *caller);
struct thread *enter_site_of(const struct site *site, uintptr_t address);
// leave_site leaves the innermost site. It does nothing for NULL.
void leave_site(struct thread *t);

// innermost_visit returns that of the calling thread, or NULL.
struct visit *innermost_visit(void);

// begin_pause holds back samples, and returns the time; or 0 if the pause cannot be recorded.
int64_t begin_pause(void);
// end_sleep gives a sleep the samples that a clock on the wall would have taken in it.
void end_sleep(const struct site *site, int64_t begin, const void *caller);
// end_pause records a pause, unless it was briefer than shortest. With a caller, it has its stack.
void end_pause(const struct site *site, int64_t begin, int64_t shortest, const void *caller);

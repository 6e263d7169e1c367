#include "mpi_call.h"

// thread_for_call returns the calling thread if the call is the program's own. A call that is no
// deeper on the stack than the open one is not inside it: an exception or a jump has left that.
static inline struct thread *thread_for_call(const void *frame) {
    struct thread *t = this_thread != NULL ? this_thread : thread_attach();
    if (t == NULL || t->writing || !mpi.is_loaded) {
        return NULL;
    }
    if (is_in_mpi(t) && frame < t->call_frame) {
        return NULL;
    }
    begin_writing(t);
    if (t->activity == IN_CALL) {
        record_leave(t, now());
    }
    t->activity = IN_PROGRAM;
    t->call_frame = frame;
    return t;
}

struct thread *call_enter(const struct site *site, const void *caller, const void *frame) {
    struct thread *t = thread_for_call(frame);
    if (t == NULL) {
        return NULL;
    }
    flush_misses(t);
    uint32_t node = stacks_here(&t->stacks, &t->stream, site, caller);
    int64_t time = now();
    if (site->never_summed) {
        if (t->summing) {
            totals_stop(t, time);
        }
    } else {
        is_summing(t, time);
    }
    t->activity = IN_CALL;
    if (!t->summing) {
        counters_note(&t->counters, &t->stream, time);
    }
    record_enter(t, node, CLASS_MPI, time);
    return t;
}

bool call_resume(struct thread *t, int result) {
    begin_writing(t);
    t->call_time = now();
    bool has_failed = !has_taken_place(result);
    if (has_failed && !t->summing) {
        stream_put(&t->stream, KIND_FAILED, NULL, 0);
    }
    return !has_failed && !t->summing;
}

void call_leave(struct thread *t) {
    if (t->activity == IN_CALL) {
        record_leave(t, t->call_time);
    }
    if (!t->summing) {
        counters_note(&t->counters, &t->stream, t->call_time);
    }
    t->activity = IN_PROGRAM;
    end_writing(t);
}

struct thread *poll_enter(const void *frame) {
    // These bound how far from its true time the time in failed tests is shown.
    const int64_t longest_gap = 100 * MICROSECOND;
    const int64_t longest_run = MILLISECOND;
    struct thread *t = thread_for_call(frame);
    if (t == NULL) {
        return NULL;
    }
    t->call_time = now();
    if (t->call_time - t->misses.end > longest_gap || t->call_time - t->misses.begin > longest_run) {
        flush_misses(t);
    }
    if (t->misses.count == 0 && !t->summing) {
        counters_note(&t->counters, &t->stream, t->call_time);
    }
    t->activity = IN_POLL;
    end_writing(t);
    return t;
}

bool poll_resume(struct thread *t, const struct site *site, const void *caller, bool has_found) {
    begin_writing(t);
    int64_t begin = t->call_time;
    int64_t end = now();
    t->activity = IN_PROGRAM;
    if (has_found) {
        flush_misses(t);
        record_enter(t, stacks_here(&t->stacks, &t->stream, site, caller), CLASS_MPI, begin);
        t->activity = IN_CALL;
        t->call_time = end;
        return true;
    }
    if (t->misses.count == 0) {
        t->misses = (struct misses){.node = stacks_here(&t->stacks, &t->stream, site, caller), .begin = begin};
    }
    t->misses.count++;
    t->misses.inside += end - begin;
    t->misses.end = end;
    end_writing(t);
    return false;
}

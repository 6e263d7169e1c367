// Past the size limit a thread is summing: it adds up the time in each site and the samples of each
// stack, and records only those totals, a window of time after another. Windows grow with the run,
// so even a run of days adds little.
#pragma once

#include "process.h"
#include "thread.h"

void totals_start(struct thread *t, int64_t time);
void totals_stop(struct thread *t, int64_t time);
// totals_advance charges the time up to now to the innermost visit, and records a window that is over.
void totals_advance(struct thread *t, int64_t time);

// is_summing starts the totals once the process is full, though never in the middle of an MPI call.
static inline bool is_summing(struct thread *t, int64_t time) {
    if (!t->summing && atomic_load_explicit(&process.full, memory_order_relaxed) && t->activity != IN_CALL) {
        totals_start(t, time);
    }
    return t->summing;
}

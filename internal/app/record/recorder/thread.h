// Each thread writes a stream of its own, so recording takes no lock. A thread that ends leaves its
// state to the next that starts, and the trace has a row only for the threads that ran at once.
#pragma once

#include <signal.h>

#include "counters.h"
#include "stacks.h"

// An activity says whose code a thread runs.
enum activity {
    IN_PROGRAM,
    IN_CALL,  // to MPI. The calls that MPI makes itself are not recorded.
    IN_POLL,  // a call to MPI that does not block, which is recorded once its result is known
    IN_PAUSE, // a call for I/O or a lock, which is recorded once it has returned
};

// A visit is a site that has been entered and not left.
struct visit {
    uint32_t node;
    enum site_class class;
    const void *task, *suspended_task; // as the OpenMP runtime knows them
};

// Misses are tests that have failed one after another, and are not recorded yet.
struct misses {
    uint64_t count;
    uint32_t node;
    int64_t begin, end, inside;
};

struct thread {
    volatile sig_atomic_t writing; // A signal handler must leave the state alone.
    volatile sig_atomic_t activity;
    const void *call_frame; // of the wrapper of the open MPI call
    int64_t call_time;      // at which that call returned, or at which the open poll began
    struct stream stream;
    struct misses misses;
    struct counters counters;
    uint64_t last_communicator, last_request;

    bool summing;
    int64_t summing_since, summed_until, window_end;

    bool is_first, is_worker;
    unsigned ticks; // of its timer
    int64_t slept;  // since a sleep last had a sample
    bool has_timer;
    timer_t timer;

    void *scratch; // for copies of requests
    size_t scratch_size;
    struct thread *next_free;

    size_t depth; // may exceed the visits that are kept
    struct visit visits[1024];
    struct stacks stacks;
};

// this_thread is NULL for a thread that is not recorded.
extern THREAD_LOCAL struct thread *this_thread;

// thread_attach begins to record the calling thread, if it may be, and returns this_thread.
struct thread *thread_attach(void);
void thread_attach_first(void);
void thread_end_last(void);
void thread_abandon(void);

static inline void begin_writing(struct thread *t) {
    t->writing = true;
    atomic_signal_fence(memory_order_seq_cst);
}

static inline void end_writing(struct thread *t) {
    atomic_signal_fence(memory_order_seq_cst);
    t->writing = false;
}

static inline bool is_in_mpi(const struct thread *t) { return t->activity == IN_CALL || t->activity == IN_POLL; }

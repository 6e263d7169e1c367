#include "sampling.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "events.h"

// Few programs use this signal, and it is ignored by default, so one that resets its handlers does not die of it.
#define SAMPLE_SIGNAL SIGURG

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

// note_alive lets the trace of a job that hangs go on to when it was killed.
static void note_alive(struct thread *t, int64_t time) {
    if (t->summing) {
        totals_advance(t, time);
    } else if (time - t->stream.time >= 100 * MILLISECOND) {
        PUT(&t->stream, KIND_ALIVE, stream_step(&t->stream, time));
    }
}

static void sample(struct thread *t, const ucontext_t *context, int64_t time) {
    enum { TICKS_PER_USAGE = 4 };
    flush_misses(t);
    uint32_t node = stacks_interrupted(&t->stacks, &t->stream, context);
    if (is_summing(t, time)) {
        t->stacks.tree.nodes[node].count++;
        totals_advance(t, time);
        return;
    }
    PUT(&t->stream, KIND_SAMPLE, stream_step(&t->stream, time), node);
    counters_note(&t->counters, &t->stream, time);
    if (t->is_first && t->ticks % TICKS_PER_USAGE == 1) {
        usage_note(&t->stream, time);
    }
}

// deserves_row keeps out of the trace the helpers that libraries start and hardly use.
static bool deserves_row(const struct thread *t) {
    return stream_has_file(&t->stream) || t->ticks * process.sample_period >= 250 * MILLISECOND;
}

static void on_tick(int number, siginfo_t *info, void *context) {
    (void)number;
    struct thread *t = this_thread;
    if (t == NULL || t->writing || info->si_code != SI_TIMER) {
        return;
    }
    int programs_errno = errno;
    begin_writing(t);
    if (t->activity == IN_CALL) {
        note_alive(t, now());
    } else if (t->activity == IN_PROGRAM) {
        t->ticks++;
        if (deserves_row(t)) {
            sample(t, context, now());
        }
    }
    end_writing(t);
    errno = programs_errno;
}

void sampling_install(void) {
    struct sigaction action;
    bool is_free = sigaction(SAMPLE_SIGNAL, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
    if (!is_free || process.sample_period == 0) {
        process.sample_period = 0;
        return;
    }
    // A timer of CPU time fires at most once in a tick of the kernel, which is the step of its coarse clock.
    struct timespec tick;
    if (clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0 && tick.tv_nsec > process.sample_period) {
        process.sample_period = tick.tv_nsec;
    }
    action = (struct sigaction){.sa_sigaction = on_tick, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask); // A handler of the program might never return to ours.
    sigaction(SAMPLE_SIGNAL, &action, NULL);
}

void sampling_start(struct thread *t) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    event.sigev_notify_thread_id = (pid_t)syscall(SYS_gettid);
    t->has_timer = process.sample_period > 0 && timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &t->timer) == 0;
    if (t->has_timer) {
        struct timespec period = {.tv_sec = process.sample_period / SECOND, .tv_nsec = process.sample_period % SECOND};
        timer_settime(t->timer, 0, &(struct itimerspec){.it_interval = period, .it_value = period}, NULL);
    }
}

void sampling_stop(struct thread *t) {
    if (t->has_timer) {
        timer_delete(t->timer);
        t->has_timer = false;
    }
}

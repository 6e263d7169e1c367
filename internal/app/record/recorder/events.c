#include "events.h"

void record_enter(struct thread *t, uint32_t node, enum site_class class, int64_t time) {
    if (is_summing(t, time)) {
        totals_advance(t, time);
        t->stacks.tree.nodes[node].count++;
    } else if (t->depth < LENGTH(t->visits)) {
        PUT(&t->stream, KIND_ENTER, stream_step(&t->stream, time), node);
    }
    if (t->depth < LENGTH(t->visits)) {
        t->visits[t->depth] = (struct visit){.node = node, .class = class};
    }
    t->depth++;
}

void record_leave(struct thread *t, int64_t time) {
    if (t->depth == 0) {
        return;
    }
    if (t->summing) {
        totals_advance(t, time);
    } else if (t->depth <= LENGTH(t->visits)) {
        PUT(&t->stream, KIND_LEAVE, stream_step(&t->stream, time));
    }
    t->depth--;
}

// record_misses records the failed tests as one call. If the program only loops between them, it covers
// them all. Otherwise it has just the time inside them, and ends with the last.
void record_misses(struct thread *t) {
    const int64_t longest_loop = 100; // nanoseconds
    struct misses misses = t->misses;
    t->misses.count = 0;
    int64_t between = misses.end - misses.begin - misses.inside;
    bool only_loops = between <= (int64_t)misses.count * longest_loop;
    record_enter(t, misses.node, CLASS_MPI, only_loops ? misses.begin : misses.begin + between);
    DETAIL(t, KIND_MISSES, misses.count);
    record_leave(t, misses.end);
}

void record_thread_end(struct thread *t) {
    int64_t time = now();
    flush_misses(t);
    if (t->summing) {
        totals_stop(t, time);
    }
    if (t->counters.are_open) {
        counters_read(&t->counters, &t->stream, time);
    }
    if (t->is_first) {
        usage_note(&t->stream, time);
    }
    PUT(&t->stream, KIND_THREAD_END, stream_step(&t->stream, time));
    t->depth = 0;
    t->activity = IN_PROGRAM;
}

struct thread *begin_event(void) {
    struct thread *t = this_thread != NULL ? this_thread : thread_attach();
    if (t == NULL || t->writing || is_in_mpi(t)) {
        return NULL;
    }
    begin_writing(t);
    t->activity = IN_PROGRAM; // A jump may have left a pause.
    flush_misses(t);
    return t;
}

static struct thread *enter_node(struct thread *t, uint32_t node, const struct site *site) {
    int64_t time = now();
    if (!is_summing(t, time)) {
        counters_note(&t->counters, &t->stream, time);
    }
    record_enter(t, node, site->class, time);
    end_writing(t);
    return t;
}

struct thread *enter_site(const struct site *site) {
    struct thread *t = begin_event();
    return t == NULL ? NULL : enter_node(t, tree_site(&t->stacks.tree, &t->stream, 0, site), site);
}

struct thread *enter_site_here(const struct site *site, const void *caller) {
    struct thread *t = begin_event();
    return t == NULL ? NULL : enter_node(t, stacks_here(&t->stacks, &t->stream, site, caller), site);
}

struct thread *enter_site_of(const struct site *site, uintptr_t address) {
    struct thread *t = begin_event();
    if (t == NULL) {
        return NULL;
    }
    uint32_t code = stacks_address(&t->stacks, &t->stream, address);
    return enter_node(t, tree_site(&t->stacks.tree, &t->stream, code, site), site);
}

void leave_site(struct thread *t) {
    if (t == NULL || begin_event() == NULL) {
        return;
    }
    t = this_thread; // An untied task may go on in another thread.
    int64_t time = now();
    record_leave(t, time);
    if (!t->summing) {
        counters_note(&t->counters, &t->stream, time);
    }
    end_writing(t);
}

struct visit *innermost_visit(void) {
    struct thread *t = this_thread;
    return t == NULL || t->depth == 0 || t->depth > LENGTH(t->visits) ? NULL : &t->visits[t->depth - 1];
}

int64_t begin_pause(void) {
    struct thread *t = this_thread;
    if (t == NULL || t->writing || is_in_mpi(t) || !stream_has_file(&t->stream)) {
        return 0;
    }
    t->activity = IN_PAUSE;
    return now();
}

void end_sleep(const struct site *site, int64_t begin, const void *caller) {
    struct thread *t = this_thread;
    if (begin == 0 || t == NULL) {
        return;
    }
    int64_t end = now();
    int64_t period = process.sample_period;
    t->slept += end - begin;
    if (period == 0 || t->slept < period || begin_event() == NULL) {
        t->activity = IN_PROGRAM;
        return;
    }
    uint32_t node = stacks_here(&t->stacks, &t->stream, site, caller);
    if (is_summing(t, begin)) {
        t->stacks.tree.nodes[node].count += (uint32_t)(t->slept / period);
        totals_advance(t, end);
    } else {
        // A sample stands for the time that is nearest to it, so one at each end covers a sleep of any length.
        PUT(&t->stream, KIND_SAMPLE, stream_step(&t->stream, begin), node);
        PUT(&t->stream, KIND_SAMPLE, stream_step(&t->stream, end), node);
    }
    t->slept %= period;
    end_writing(t);
}

void end_pause(const struct site *site, int64_t begin, int64_t shortest, const void *caller) {
    struct thread *t = this_thread;
    if (begin == 0 || t == NULL) {
        return;
    }
    int64_t end = now();
    if (end - begin < shortest || begin_event() == NULL) {
        t->activity = IN_PROGRAM;
        return;
    }
    uint32_t node = caller != NULL ? stacks_here(&t->stacks, &t->stream, site, caller) : tree_site(&t->stacks.tree, &t->stream, 0, site);
    record_enter(t, node, site->class, begin);
    record_leave(t, end);
    if (site->class == CLASS_FILE && t->is_first && !t->summing && end - begin >= MILLISECOND) {
        usage_note(&t->stream, end);
    }
    end_writing(t);
}

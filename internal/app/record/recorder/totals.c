#include "totals.h"

static void start_window(struct thread *t) {
    const int64_t shortest = 100 * MILLISECOND;
    int64_t length = (t->summed_until - t->summing_since) / 50;
    t->window_end = t->summed_until + (length < shortest ? shortest : length);
}

void totals_start(struct thread *t, int64_t time) {
    PUT(&t->stream, KIND_SUMMING, stream_step(&t->stream, time));
    t->summing = true;
    t->summing_since = t->stream.time;
    t->summed_until = t->stream.time;
    start_window(t);
}

static void record_window(struct thread *t) {
    struct tree *tree = &t->stacks.tree;
    for (uint32_t number = 1; number <= tree->last; number++) {
        struct node *node = &tree->nodes[number];
        if (node->count > 0 || node->time > 0) {
            PUT(&t->stream, KIND_TOTAL, number, node->count, (uint64_t)node->time);
            node->count = 0;
            node->time = 0;
        }
    }
    PUT(&t->stream, KIND_WINDOW, stream_step(&t->stream, t->summed_until));
    counters_note(&t->counters, &t->stream, t->summed_until);
    if (t->is_first) {
        usage_note(&t->stream, t->summed_until);
    }
    start_window(t);
}

static void charge(struct thread *t, int64_t time) {
    if (time <= t->summed_until) {
        return;
    }
    size_t depth = t->depth < LENGTH(t->visits) ? t->depth : LENGTH(t->visits);
    if (depth > 0) {
        t->stacks.tree.nodes[t->visits[depth - 1].node].time += time - t->summed_until;
    }
    t->summed_until = time;
}

void totals_advance(struct thread *t, int64_t time) {
    charge(t, time);
    if (time >= t->window_end) {
        record_window(t);
    }
}

void totals_stop(struct thread *t, int64_t time) {
    charge(t, time);
    record_window(t);
    t->summing = false;
}

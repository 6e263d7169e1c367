// The counters of a thread are its instructions and cycles, or two of the kernel's own.
#pragma once

#include "stream.h"

struct counters {
    bool are_open;
    int files[2];
    uint64_t ids[2];
    uint64_t values[2];
    int64_t time; // of the latest reading
};

// counters_open notes in the facts why the kernel refuses, if it does.
void counters_open(struct counters *counters);
void counters_close(struct counters *counters);
void counters_read(struct counters *counters, struct stream *stream, int64_t time);

// counters_note reads the counters, unless it has done so just before. That bounds their cost,
// and how much of a call can count as the computation beside it.
static inline void counters_note(struct counters *counters, struct stream *stream, int64_t time) {
    if (counters->are_open && time - counters->time >= 100 * MICROSECOND) {
        counters_read(counters, stream, time);
    }
}

// usage_note records the memory and the I/O of the process. Only one thread calls it.
void usage_note(struct stream *stream, int64_t time);

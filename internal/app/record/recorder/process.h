// The recorder is a library that the loader puts in front of a program's own. It only appends raw
// records to files: package parser/internal/recording matches messages, aligns clocks and finds names.
//
// The launcher, its daemons and every shell on the way load it too. So it links to no MPI, and does
// nothing in a process until that turns out to be the program.
//
// Nothing here may harm the program. What runs in a signal handler takes no lock and no memory,
// errno is kept, and any failure ends only the recording.
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "system.h"

struct process {
    atomic_bool recording;
    atomic_bool full; // The size limit is reached, so threads only keep totals.

    uint64_t size_limit;
    int64_t sample_period; // 0 for no samples
    size_t page_size;
    pid_t id;
    char stem[PATH_MAX - 32]; // of the paths of its files
};

extern struct process process;

// process_start begins the recording, if one was asked for and has not begun.
void process_start(void);
void process_count_bytes(uint64_t bytes);

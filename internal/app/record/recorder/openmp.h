// What the two ways to follow OpenMP share: gomp.c wraps the calls of GCC's runtime, and ompt.c
// takes the callbacks of a runtime that has them, as LLVM's and Intel's do.
#pragma once

#include "events.h"

extern const struct site region_site, barrier_site, task_wait_site;

// A lock_sites has the sites for taking and releasing one sort of lock.
struct lock_sites {
    struct site take, release;
};

extern const struct lock_sites critical_sites, ordered_sites, lock_sites;

// enter_share enters a thread's share of a parallel region, as enter_site_of does.
struct thread *enter_share(const struct site *site, uintptr_t address);
void note_release(const struct lock_sites *sites);

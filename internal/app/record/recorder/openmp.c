#include "openmp.h"

#include "facts.h"

const struct site region_site = {.class = CLASS_REGION, .name = "parallel"};
const struct site barrier_site = {.class = CLASS_BARRIER, .name = "barrier"};
const struct site task_wait_site = {.class = CLASS_TASK_WAIT, .name = "taskwait"};

#define LOCK_SITES(sort) {.take = {.class = CLASS_LOCK, .name = (sort)}, .release = {.class = CLASS_UNLOCK, .name = (sort)}}

const struct lock_sites critical_sites = LOCK_SITES("critical");
const struct lock_sites ordered_sites = LOCK_SITES("ordered");
const struct lock_sites lock_sites = LOCK_SITES("lock");

struct thread *enter_share(const struct site *site, uintptr_t address) {
    struct thread *t = this_thread != NULL ? this_thread : thread_attach();
    if (t != NULL && !t->is_first && !t->is_worker) {
        t->is_worker = true;
        facts_put_cores("worker_cores");
    }
    return enter_site_of(site, address);
}

void note_release(const struct lock_sites *sites) { end_pause(&sites->release, begin_pause(), 0, NULL); }

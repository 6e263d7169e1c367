// The callbacks of OpenMP's interface for tools. GCC has no header for it, so its numbers are
// given here, as the standard fixes them.
#include "openmp.h"

enum callback {
    PARALLEL_BEGIN = 3, PARALLEL_END = 4, TASK_CREATE = 5, TASK_SCHEDULE = 6, IMPLICIT_TASK = 7,
    SYNC_REGION_WAIT = 16, MUTEX_RELEASED = 17, MUTEX_ACQUIRE = 26, MUTEX_ACQUIRED = 27, NEST_LOCK = 28,
};
enum { SCOPE_BEGIN = 1 };
enum { TASK_IMPLICIT = 0x2, TASK_EXPLICIT = 0x4 };
enum { TASK_COMPLETE = 1, TASK_YIELD = 2, TASK_CANCEL = 3, TASK_DETACH = 4, TASK_SWITCH = 7 };
enum { SYNC_IMPLICIT = 2, SYNC_TASKWAIT = 5, SYNC_TASKGROUP = 6, SYNC_IMPLICIT_PARALLEL = 9 };
enum { MUTEX_TEST_LOCK = 2, MUTEX_TEST_NEST_LOCK = 4, MUTEX_CRITICAL = 5, MUTEX_ATOMIC = 6, MUTEX_ORDERED = 7 };

// The runtime keeps a word for each region and task. Ours is the address of the call that made it.
union data {
    uint64_t value;
    const void *code;
};

// The runtime does not tell the functions of these, so they are named after that call.
static const struct site share_site = {.class = CLASS_SHARE, .name = "region"};
static const struct site task_site = {.class = CLASS_TASK, .name = "task"};
static const struct site task_creation_site = {.class = CLASS_TASK_CREATION, .name = "task"};

static uintptr_t call_before(const void *return_address) { return return_address == NULL ? 0 : (uintptr_t)return_address - 1; }

static void leave_if_in(enum site_class class) {
    const struct visit *visit = innermost_visit();
    bool is_too_deep = this_thread != NULL && this_thread->depth > LENGTH(this_thread->visits);
    if (is_too_deep || (visit != NULL && visit->class == class)) {
        leave_site(this_thread);
    }
}

static void on_parallel_begin(union data *task, const void *frame, union data *region, unsigned threads, int flags, const void *code) {
    (void)task, (void)frame, (void)threads, (void)flags;
    region->code = code;
    enter_site_here(&region_site, code);
}

static void on_parallel_end(union data *region, union data *task, int flags, const void *code) {
    (void)region, (void)task, (void)flags, (void)code;
    leave_if_in(CLASS_REGION);
}

static void on_implicit_task(int endpoint, union data *region, union data *task, unsigned threads, unsigned index, int flags) {
    (void)threads, (void)index;
    if ((flags & TASK_IMPLICIT) == 0) {
        return;
    }
    if (endpoint == SCOPE_BEGIN) {
        task->code = region->code;
        enter_share(&share_site, call_before(region->code));
    } else {
        leave_if_in(CLASS_SHARE);
    }
}

// A share ends as its thread arrives at the region's last barrier. A worker hears of the end of
// that barrier only when the next region begins.
static void on_wait(int kind, int endpoint, union data *region, union data *task, const void *code) {
    (void)region;
    const struct site *site = kind == SYNC_TASKWAIT || kind == SYNC_TASKGROUP ? &task_wait_site : &barrier_site;
    if (endpoint != SCOPE_BEGIN) {
        leave_if_in(site->class);
    } else if (kind == SYNC_IMPLICIT_PARALLEL || (kind == SYNC_IMPLICIT && (code == NULL || code == task->code))) {
        leave_if_in(CLASS_SHARE);
    } else {
        enter_site(site);
    }
}

static void on_task_create(union data *parent, const void *frame, union data *task, int flags, int has_dependences, const void *code) {
    (void)parent, (void)frame, (void)has_dependences;
    if ((flags & TASK_EXPLICIT) != 0) {
        task->code = code;
        end_pause(&task_creation_site, begin_pause(), 0, NULL);
    }
}

static void on_task_schedule(union data *prior, int status, union data *next) {
    const struct visit *visit = innermost_visit();
    bool switches = status == TASK_SWITCH || status == TASK_YIELD;
    bool resumes = switches && visit != NULL && visit->task == prior && visit->suspended_task == next;
    if (resumes || status == TASK_COMPLETE || status == TASK_CANCEL || status == TASK_DETACH) {
        if (visit == NULL || visit->task == prior) {
            leave_if_in(CLASS_TASK);
        }
        return;
    }
    if (!switches || next == NULL || enter_site_of(&task_site, call_before(next->code)) == NULL) {
        return;
    }
    struct visit *entered = innermost_visit();
    if (entered != NULL) {
        entered->task = next;
        entered->suspended_task = prior;
    }
}

// sites_of returns NULL for the sorts of mutex that are not recorded.
static const struct lock_sites *sites_of(int kind) {
    switch (kind) {
    case MUTEX_TEST_LOCK:
    case MUTEX_TEST_NEST_LOCK:
    case MUTEX_ATOMIC:
        return NULL;
    case MUTEX_CRITICAL:
        return &critical_sites;
    case MUTEX_ORDERED:
        return &ordered_sites;
    default:
        return &lock_sites;
    }
}

static THREAD_LOCAL int64_t asked_for_lock;

static void on_acquire(int kind, unsigned hint, unsigned implementation, uint64_t lock, const void *code) {
    (void)hint, (void)implementation, (void)lock, (void)code;
    asked_for_lock = sites_of(kind) == NULL ? 0 : begin_pause();
}

static void on_acquired(int kind, uint64_t lock, const void *code) {
    (void)lock, (void)code;
    if (sites_of(kind) != NULL) {
        end_pause(&sites_of(kind)->take, asked_for_lock, 0, NULL);
    }
}

// A thread that takes its own lock again gets this callback in place of on_acquired, and has not waited.
static void on_nest_lock(int endpoint, uint64_t lock, const void *code) {
    (void)lock, (void)code;
    if (endpoint == SCOPE_BEGIN) {
        end_pause(&lock_sites.take, asked_for_lock, INT64_MAX, NULL);
    }
}

static void on_released(int kind, uint64_t lock, const void *code) {
    (void)lock, (void)code;
    if (sites_of(kind) != NULL) {
        note_release(sites_of(kind));
    }
}

typedef void (*callback_function)(void);

static int initialize(callback_function (*lookup)(const char *name), int device, union data *tool) {
    (void)device, (void)tool;
    static const struct {
        enum callback number;
        callback_function run;
    } callbacks[] = {
        {PARALLEL_BEGIN, (callback_function)on_parallel_begin},
        {PARALLEL_END, (callback_function)on_parallel_end},
        {IMPLICIT_TASK, (callback_function)on_implicit_task},
        {SYNC_REGION_WAIT, (callback_function)on_wait},
        {TASK_CREATE, (callback_function)on_task_create},
        {TASK_SCHEDULE, (callback_function)on_task_schedule},
        {MUTEX_ACQUIRE, (callback_function)on_acquire},
        {MUTEX_ACQUIRED, (callback_function)on_acquired},
        {NEST_LOCK, (callback_function)on_nest_lock},
        {MUTEX_RELEASED, (callback_function)on_released},
    };
    typedef int setter(enum callback number, callback_function run);
    setter *set_callback = (setter *)lookup("ompt_set_callback");
    for (size_t i = 0; i < LENGTH(callbacks); i++) {
        set_callback(callbacks[i].number, callbacks[i].run);
    }
    return 1;
}

static void finalize(union data *tool) { (void)tool; }

struct tool {
    __typeof__(initialize) *initialize;
    __typeof__(finalize) *finalize;
    union data data;
};

EXPORTED struct tool *ompt_start_tool(unsigned version, const char *runtime);

struct tool *ompt_start_tool(unsigned version, const char *runtime) {
    (void)version, (void)runtime;
    static struct tool tool = {.initialize = initialize, .finalize = finalize};
    process_start();
    return process.recording ? &tool : NULL;
}

// The wrappers of GCC's OpenMP runtime, which has no interface for tools.
#include "gomp_runtime.h"
#include "openmp.h"
#include "wrapper.h"

typedef void body(void *data);

// Both are named after the function that the compiler has made of their code.
static const struct site share_site = {.class = CLASS_SHARE, .name = ""};
static const struct site task_site = {.class = CLASS_TASK, .name = ""};
static const struct site task_creation_site = {.class = CLASS_TASK_CREATION, .name = "task"};

// running_body is that of the thread's innermost region or task. It tells which runtime a call is
// meant for, where the return address cannot: a body's last call is often a jump.
static THREAD_LOCAL const void *running_body;

// FIND_GOMP declares real, and follows, which says whether to record the call.
#define FIND_GOMP(result, symbol, symbol_version, list, caller)                                                                  \
    ENTRY_POINT(entry_point, symbol, symbol_version);                                                                            \
    struct gomp_function found = gomp_function_for(&entry_point, caller);                                                        \
    typedef result real_type PARAMETERS(list);                                                                                   \
    real_type *real = (real_type *)found.real;                                                                                   \
    bool follows = found.is_followed

#define IN_BODY (running_body != NULL ? running_body : CALLER)

static void run_body(const struct site *site, body *run, void *data) {
    const void *outer = running_body;
    running_body = (const void *)run;
    struct thread *t = site == &share_site ? enter_share(site, (uintptr_t)run) : enter_site_of(site, (uintptr_t)run);
    run(data);
    leave_site(t);
    running_body = outer;
}

// A team is what the threads of a region get in place of the program's data.
struct team {
    void *reductions; // The runtime reads these from the start of the data.
    body *run;
    void *data;
};

static void run_share(void *data) {
    const struct team *team = data;
    run_body(&share_site, team->run, team->data);
}

// FORK enters a region, and has the runtime call run_share.
#define FORK(first_word)                                                                                                         \
    struct team team = {.reductions = (first_word), .run = run, .data = data};                                                   \
    struct thread *t = NULL;                                                                                                     \
    if (follows) {                                                                                                               \
        process_start();                                                                                                         \
        t = enter_site_here(&region_site, CALLER);                                                                               \
        run = run_share;                                                                                                         \
        data = &team;                                                                                                            \
    }

#define REGION(symbol, list)                                                                                                     \
    WRAPPER(void, symbol, list) {                                                                                                \
        FIND_GOMP(void, symbol, NULL, list, (const void *)run);                                                                  \
        FORK(NULL)                                                                                                               \
        real ARGUMENTS(list);                                                                                                    \
        leave_site(t);                                                                                                           \
    }

#define BODY (body *, run), (void *, data)
#define THREADS (unsigned, threads)
#define BOUNDS (long, start), (long, end), (long, step)
#define CHUNK (long, chunk)
#define FLAGS (unsigned, flags)

REGION(GOMP_parallel, (BODY, THREADS, FLAGS))
REGION(GOMP_parallel_sections, (BODY, THREADS, (unsigned, sections), FLAGS))
REGION(GOMP_parallel_loop_static, (BODY, THREADS, BOUNDS, CHUNK, FLAGS))
REGION(GOMP_parallel_loop_dynamic, (BODY, THREADS, BOUNDS, CHUNK, FLAGS))
REGION(GOMP_parallel_loop_guided, (BODY, THREADS, BOUNDS, CHUNK, FLAGS))
REGION(GOMP_parallel_loop_nonmonotonic_dynamic, (BODY, THREADS, BOUNDS, CHUNK, FLAGS))
REGION(GOMP_parallel_loop_nonmonotonic_guided, (BODY, THREADS, BOUNDS, CHUNK, FLAGS))
REGION(GOMP_parallel_loop_runtime, (BODY, THREADS, BOUNDS, FLAGS))
REGION(GOMP_parallel_loop_nonmonotonic_runtime, (BODY, THREADS, BOUNDS, FLAGS))
REGION(GOMP_parallel_loop_maybe_nonmonotonic_runtime, (BODY, THREADS, BOUNDS, FLAGS))

WRAPPER(unsigned, GOMP_parallel_reductions, (BODY, THREADS, FLAGS)) {
    FIND_GOMP(unsigned, GOMP_parallel_reductions, NULL, (BODY, THREADS, FLAGS), (const void *)run);
    FORK(*(void **)data)
    unsigned used = real(run, data, threads, flags);
    leave_site(t);
    return used;
}

#define WAIT(site, symbol, list)                                                                                                 \
    WRAPPER(void, symbol, list) {                                                                                                \
        FIND_GOMP(void, symbol, NULL, list, IN_BODY);                                                                            \
        struct thread *t = follows ? enter_site(&(site)) : NULL;                                                                 \
        real ARGUMENTS(list);                                                                                                    \
        leave_site(t);                                                                                                           \
    }

#define WAIT_WITH_RESULT(site, result, symbol)                                                                                   \
    WRAPPER(result, symbol, NO_PARAMETERS) {                                                                                     \
        FIND_GOMP(result, symbol, NULL, NO_PARAMETERS, IN_BODY);                                                                 \
        struct thread *t = follows ? enter_site(&(site)) : NULL;                                                                 \
        result returned = real();                                                                                                \
        leave_site(t);                                                                                                           \
        return returned;                                                                                                         \
    }

WAIT(barrier_site, GOMP_barrier, NO_PARAMETERS)
WAIT(barrier_site, GOMP_loop_end, NO_PARAMETERS)
WAIT(barrier_site, GOMP_sections_end, NO_PARAMETERS)
WAIT_WITH_RESULT(barrier_site, bool, GOMP_barrier_cancel)
WAIT_WITH_RESULT(barrier_site, bool, GOMP_loop_end_cancel)
WAIT_WITH_RESULT(barrier_site, bool, GOMP_sections_end_cancel)
// Barriers are matched by their number, and the thread that runs a single construct calls this one more often.
WAIT_WITH_RESULT(task_wait_site, void *, GOMP_single_copy_start)
WAIT(task_wait_site, GOMP_taskwait, NO_PARAMETERS)
WAIT(task_wait_site, GOMP_taskwait_depend, ((void **, dependences)))
WAIT(task_wait_site, GOMP_taskgroup_end, NO_PARAMETERS)

#define LOCK(sites, take_symbol, release_symbol, version, list)                                                                  \
    WRAPPER(void, take_symbol, list) {                                                                                           \
        FIND_GOMP(void, take_symbol, version, list, IN_BODY);                                                                    \
        int64_t begin = follows ? begin_pause() : 0;                                                                             \
        real ARGUMENTS(list);                                                                                                    \
        end_pause(&(sites).take, begin, 0, NULL);                                                                                \
    }                                                                                                                            \
    WRAPPER(void, release_symbol, list) {                                                                                        \
        FIND_GOMP(void, release_symbol, version, list, IN_BODY);                                                                 \
        if (follows) {                                                                                                           \
            note_release(&(sites));                                                                                              \
        }                                                                                                                        \
        real ARGUMENTS(list);                                                                                                    \
    }

LOCK(critical_sites, GOMP_critical_start, GOMP_critical_end, NULL, NO_PARAMETERS)
LOCK(lock_sites, GOMP_critical_name_start, GOMP_critical_name_end, NULL, ((void **, name)))
LOCK(ordered_sites, GOMP_ordered_start, GOMP_ordered_end, NULL, NO_PARAMETERS)
LOCK(lock_sites, omp_set_lock, omp_unset_lock, "OMP_3.0", ((void *, lock)))
LOCK(lock_sites, omp_set_lock_, omp_unset_lock_, "OMP_3.0", ((void *, lock)))
LOCK(lock_sites, omp_set_nest_lock, omp_unset_nest_lock, "OMP_3.0", ((void *, lock)))
LOCK(lock_sites, omp_set_nest_lock_, omp_unset_nest_lock_, "OMP_3.0", ((void *, lock)))

// The runtime copies a task's data and writes into it, so nothing can be added there. Instead, each
// function of a task gets a stand-in of its own, which knows it by its number.
static _Atomic(body *) task_bodies[256];

#define SIXTEEN(g, high) g(high##0) g(high##1) g(high##2) g(high##3) g(high##4) g(high##5) g(high##6) g(high##7)                 \
    g(high##8) g(high##9) g(high##a) g(high##b) g(high##c) g(high##d) g(high##e) g(high##f)
#define EACH_NUMBER(g) SIXTEEN(g, 0x0) SIXTEEN(g, 0x1) SIXTEEN(g, 0x2) SIXTEEN(g, 0x3) SIXTEEN(g, 0x4) SIXTEEN(g, 0x5)           \
    SIXTEEN(g, 0x6) SIXTEEN(g, 0x7) SIXTEEN(g, 0x8) SIXTEEN(g, 0x9) SIXTEEN(g, 0xa) SIXTEEN(g, 0xb) SIXTEEN(g, 0xc)              \
    SIXTEEN(g, 0xd) SIXTEEN(g, 0xe) SIXTEEN(g, 0xf)
#define DEFINE_STAND_IN(number)                                                                                                  \
    static void stand_in_##number(void *data) { run_body(&task_site, task_bodies[number], data); }
#define LIST_STAND_IN(number) stand_in_##number,

EACH_NUMBER(DEFINE_STAND_IN)

// stand_in_for returns the function itself once all stand-ins are taken.
static body *stand_in_for(body *run) {
    static body *const stand_ins[] = {EACH_NUMBER(LIST_STAND_IN)};
    size_t first = spread((uintptr_t)run, 0, LENGTH(task_bodies));
    for (size_t i = 0; i < LENGTH(task_bodies); i++) {
        size_t number = (first + i) % LENGTH(task_bodies);
        body *taken = task_bodies[number];
        if (taken == NULL && atomic_compare_exchange_strong(&task_bodies[number], &taken, run)) {
            return stand_ins[number];
        }
        if (taken == run) {
            return stand_ins[number];
        }
    }
    return run;
}

#define TASKS(site, symbol, list)                                                                                                \
    WRAPPER(void, symbol, list) {                                                                                                \
        FIND_GOMP(void, symbol, NULL, list, (const void *)run);                                                                  \
        struct thread *t = follows ? enter_site(&(site)) : NULL;                                                                 \
        if (t != NULL) {                                                                                                         \
            run = stand_in_for(run);                                                                                             \
        }                                                                                                                        \
        real ARGUMENTS(list);                                                                                                    \
        leave_site(t);                                                                                                           \
    }

#define TASK BODY, (void *, copy), (long, size), (long, alignment)
#define TASK_LOOP TASK, FLAGS, (unsigned long, tasks), (int, priority), BOUNDS

TASKS(task_creation_site, GOMP_task, (TASK, (bool, deferred), FLAGS, (void **, dependences), (int, priority), (void *, event)))
TASKS(task_wait_site, GOMP_taskloop, (TASK_LOOP))
TASKS(task_wait_site, GOMP_taskloop_ull, (TASK_LOOP))

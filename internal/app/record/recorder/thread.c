#include "thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "events.h"
#include "process.h"
#include "sampling.h"
#include "wrapper.h"

THREAD_LOCAL struct thread *this_thread;

// is_left_out marks a thread that MPI has made for itself, or that has ended.
static THREAD_LOCAL bool is_left_out;

static pthread_key_t key; // whose destructor sees a thread end
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static struct thread *free_threads;
static unsigned thread_count;

static struct thread *new_thread(void) {
    // Only the pages that are used take memory.
    struct thread *t = mmap(NULL, sizeof *t, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (t == MAP_FAILED) {
        return NULL;
    }
    madvise(t, sizeof *t, MADV_NOHUGEPAGE);
    (void)snprintf(t->stream.path, sizeof t->stream.path, "%s.%u", process.stem, thread_count++);
    return t;
}

static struct thread *take_thread(void) {
    pthread_mutex_lock(&pool_lock);
    struct thread *t = free_threads;
    if (t != NULL) {
        free_threads = t->next_free;
    } else {
        t = new_thread();
    }
    pthread_mutex_unlock(&pool_lock);
    return t;
}

struct thread *thread_attach(void) {
    if (!process.recording || is_left_out) {
        return NULL;
    }
    int programs_errno = errno;
    is_left_out = true; // The calls below may come back here.
    struct thread *t = take_thread();
    if (t != NULL) {
        stacks_start(&t->stacks);
        counters_open(&t->counters);
        pthread_setspecific(key, t);
        this_thread = t;
        sampling_start(t);
    }
    errno = programs_errno;
    return t;
}

static void end_thread(struct thread *t) {
    this_thread = NULL;
    sampling_stop(t);
    if (stream_has_file(&t->stream)) {
        record_thread_end(t);
    }
    counters_close(&t->counters);
}

static void at_thread_exit(void *state) {
    struct thread *t = state;
    if (this_thread != t) {
        return;
    }
    end_thread(t);
    if (t->is_first) {
        return;
    }
    pthread_mutex_lock(&pool_lock);
    t->next_free = free_threads;
    free_threads = t;
    pthread_mutex_unlock(&pool_lock);
}

void thread_attach_first(void) {
    if (pthread_key_create(&key, at_thread_exit) != 0) {
        process.recording = false;
    }
    struct thread *t = thread_attach();
    if (t != NULL) {
        begin_writing(t);
        t->is_first = true;
        PUT(&t->stream, KIND_ALIVE, stream_step(&t->stream, now()));
        end_writing(t);
    }
}

void thread_end_last(void) {
    struct thread *t = this_thread;
    // A signal handler of the program may have called exit in the middle of a record.
    if (t != NULL && !t->writing) {
        end_thread(t);
        stream_close(&t->stream);
    }
}

void thread_abandon(void) {
    if (this_thread != NULL) {
        stream_abandon(&this_thread->stream);
        this_thread->counters.are_open = false;
        this_thread = NULL;
    }
}

typedef void *routine(void *);

struct start {
    routine *run;
    void *argument;
    bool is_left_out;
};

static void *start_thread(void *data) {
    struct start start = *(struct start *)data;
    free(data);
    is_left_out = start.is_left_out;
    thread_attach();
    return start.run(start.argument);
}

WRAPPER(int, pthread_create, ((pthread_t *, id), (const pthread_attr_t *, attributes), (routine *, run), (void *, argument))) {
    FIND_REAL(pthread_create, pthread_create);
    struct start *start = process.recording ? malloc(sizeof *start) : NULL;
    if (start == NULL) {
        return real(id, attributes, run, argument);
    }
    bool is_of_mpi = this_thread != NULL ? is_in_mpi(this_thread) : is_left_out;
    *start = (struct start){.run = run, .argument = argument, .is_left_out = is_of_mpi};
    int error = real(id, attributes, start_thread, start);
    if (error != 0) {
        free(start);
    }
    return error;
}

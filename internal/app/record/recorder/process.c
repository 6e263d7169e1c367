#include "process.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "facts.h"
#include "sampling.h"
#include "thread.h"

struct process process;

static uint64_t setting(const char *name) {
    const char *text = getenv(name);
    return text == NULL ? 0 : take_number(&text, 10);
}

static void stop_in_child(void) {
    process.recording = false;
    thread_abandon();
}

static void start(void) {
    const char *folder = getenv("PRVLENS_RECORD_FOLDER");
    if (folder == NULL) {
        return;
    }
    process.size_limit = setting("PRVLENS_RECORD_LIMIT");
    process.full = process.size_limit == 0;
    process.sample_period = (int64_t)setting("PRVLENS_RECORD_PERIOD");
    process.page_size = (size_t)sysconf(_SC_PAGESIZE);
    process.id = getpid();

    // Hosts and containers share the folder, and a process keeps its id through an exec.
    int length = snprintf(process.stem, sizeof process.stem, "%s/%llx-%d", folder,
                          (unsigned long long)read_clock(CLOCK_REALTIME), (int)getpid());
    if (length >= (int)sizeof process.stem || !facts_create()) {
        (void)dprintf(STDERR_FILENO, "prvlens: process %d runs unrecorded: %s: %s\n", (int)getpid(), folder, strerror(errno));
        return;
    }
    sampling_install();
    facts_put_start();
    pthread_atfork(NULL, NULL, stop_in_child);
    process.recording = true;
    thread_attach_first();
}

void process_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int programs_errno = errno;
    pthread_once(&once, start);
    errno = programs_errno;
}

void process_count_bytes(uint64_t bytes) {
    static _Atomic uint64_t written;
    if (atomic_fetch_add(&written, bytes) + bytes >= process.size_limit) {
        process.full = true;
    }
}

// is_program reports whether this process is what the user named, or has a parallel runtime.
static bool is_program(void) {
    bool has_runtime = dlsym(RTLD_NEXT, "PMPI_Init") != NULL || dlsym(RTLD_NEXT, "omp_get_thread_num") != NULL;
    dlerror(); // The program must not find our failure there.
    const char *named = getenv("PRVLENS_RECORD_PROGRAM");
    char own[PATH_MAX];
    return has_runtime || (named != NULL && realpath("/proc/self/exe", own) != NULL && strcmp(named, own) == 0);
}

__attribute__((constructor)) static void at_load(void) {
    int programs_errno = errno;
    if (is_program()) {
        process_start();
    }
    errno = programs_errno;
}

__attribute__((destructor)) static void at_exit(void) {
    // A child that was cloned without the handlers of fork must not cut the files that its parent has mapped.
    if (!process.recording || process.id != getpid()) {
        return;
    }
    thread_end_last();
    facts_put_end();
    process.recording = false;
}

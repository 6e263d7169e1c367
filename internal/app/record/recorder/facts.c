#include "facts.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "format.h"
#include "process.h"

enum { MAX_LINE = 2048, MAX_FACTS = 1 << 20 };

static bool append(const char *text, int flags) {
    // Writing past a limit on the size of files would end the job.
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < MAX_FACTS) {
        errno = EFBIG;
        return false;
    }
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s.facts", process.stem);
    int file = system_open(path, O_WRONLY | O_APPEND | flags);
    if (file < 0) {
        return false;
    }
    bool written = system_write(file, text, strlen(text)) > 0;
    system_close(file);
    return written;
}

bool facts_create(void) { return append(FACTS_HEADER, O_CREAT | O_EXCL); }

void facts_put(const char *key, const char *format, ...) {
    int programs_errno = errno;
    char value[MAX_LINE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    char line[2 * MAX_LINE];
    (void)snprintf(line, sizeof line, "%s %.*s\n", key, (int)strcspn(value, "\n"), value);
    append(line, 0);
    errno = programs_errno;
}

void facts_put_cores(const char *key) {
    enum { MAX_CORES = 4096 };
    cpu_set_t cores[MAX_CORES / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof cores, cores) != 0) {
        return;
    }
    // Each hexadecimal digit has four cores, and the first digit the lowest.
    char mask[MAX_CORES / 4 + 1];
    int length = 0;
    for (int digit = 0; digit < MAX_CORES / 4; digit++) {
        int bits = 0;
        for (int bit = 0; bit < 4; bit++) {
            bits |= (CPU_ISSET_S((size_t)digit * 4 + (size_t)bit, sizeof cores, cores) != 0) << bit;
        }
        mask[digit] = "0123456789abcdef"[bits];
        length = bits != 0 ? digit + 1 : length;
    }
    facts_put(key, "%.*s", length, mask);
}

void facts_put_load(const char *key) {
    char text[256];
    read_text("/proc/stat", text, sizeof text);
    const char *at = text + strcspn(text, "0123456789");
    uint64_t ticks = 0;
    for (int column = 0; column < 3; column++) { // user, nice and system
        ticks += take_number(&at, 10);
    }
    int64_t node = (int64_t)ticks * (SECOND / sysconf(_SC_CLK_TCK));
    facts_put(key, "%" PRId64 " %" PRId64 " %" PRId64, now(), node, read_clock(CLOCK_PROCESS_CPUTIME_ID));
}

static void put_cpu(void) {
    static const char *const names[] = {"model name", "CPU part", "cpu\t"}; // on x86, Arm and POWER
    char text[4096];
    read_text("/proc/cpuinfo", text, sizeof text);
    for (size_t i = 0; i < LENGTH(names); i++) {
        const char *line = strstr(text, names[i]);
        const char *colon = line == NULL ? NULL : strchr(line, ':');
        if (colon != NULL) {
            facts_put("cpu", "%s", colon + 1);
            return;
        }
    }
}

static void put_job(void) {
    static const char *const names[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID", "JOB_ID"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        const char *id = getenv(names[i]);
        if (id != NULL) {
            facts_put("job", "%s", id);
            return;
        }
    }
}

// put_clocks notes one moment on both clocks. The thread may lose its core between the readings, so the closest pair counts.
static void put_clocks(void) {
    int64_t closest = INT64_MAX;
    int64_t monotonic = 0;
    int64_t real = 0;
    for (int attempt = 0; attempt < 5; attempt++) {
        int64_t before = now();
        int64_t reading = read_clock(CLOCK_REALTIME);
        int64_t gap = now() - before;
        if (gap < closest) {
            closest = gap;
            monotonic = before + gap / 2;
            real = reading;
        }
    }
    facts_put("start", "%" PRId64 " %" PRId64, monotonic, real);
}

void facts_put_start(void) {
    struct utsname system;
    if (uname(&system) == 0) {
        facts_put("host", "%s", system.nodename);
    }
    facts_put("pid", "%d", (int)getpid());
    facts_put("program", "%s", program_invocation_name);
    facts_put("period", "%" PRId64, process.sample_period);
    put_cpu();
    put_job();
    facts_put_cores("cores");
    facts_put_load("load_before");
    put_clocks();
}

void facts_put_end(void) {
    facts_put_load("load_after");
    facts_put("end", "%" PRId64, now());
}

#include "counters.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "facts.h"
#include "process.h"

struct counter_set {
    const char *name;
    uint32_t type;
    uint64_t events[2];
};

static const struct counter_set sets[] = {
    {"hardware", PERF_TYPE_HARDWARE, {PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES}},
    {"software", PERF_TYPE_SOFTWARE, {PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_PAGE_FAULTS}},
};

static const struct counter_set *chosen_set(void) {
    const char *name = getenv("PRVLENS_RECORD_COUNTERS");
    for (size_t i = 0; name != NULL && i < LENGTH(sets); i++) {
        if (strcmp(name, sets[i].name) == 0) {
            return &sets[i];
        }
    }
    return NULL;
}

static int open_event(uint32_t type, uint64_t event, int leader, uint64_t *id) {
    struct perf_event_attr attributes = {
        .size = sizeof attributes, .type = type, .config = event, .exclude_kernel = 1, .exclude_hv = 1, .read_format = PERF_FORMAT_GROUP,
    };
    int file = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
    if (file < 0) {
        return -1;
    }
    // The low numbers stay those that the program would get without us.
    enum { FIRST_FILE = 512 };
    int moved = fcntl(file, F_DUPFD_CLOEXEC, FIRST_FILE);
    system_close(file);
    if (moved >= 0 && ioctl(moved, PERF_EVENT_IOC_ID, id) != 0) {
        system_close(moved);
        return -1;
    }
    return moved;
}

void counters_open(struct counters *counters) {
    static atomic_flag is_noted = ATOMIC_FLAG_INIT;
    const struct counter_set *set = chosen_set();
    *counters = (struct counters){.files = {-1, -1}};
    if (set == NULL) {
        return;
    }
    counters->files[0] = open_event(set->type, set->events[0], -1, &counters->ids[0]);
    if (counters->files[0] >= 0) {
        counters->files[1] = open_event(set->type, set->events[1], counters->files[0], &counters->ids[1]);
    }
    counters->are_open = counters->files[1] >= 0;
    if (!atomic_flag_test_and_set(&is_noted)) {
        facts_put(counters->are_open ? "counters" : "counters_refused", "%s", counters->are_open ? set->name : strerror(errno));
    }
    if (!counters->are_open) {
        counters_close(counters);
    }
}

// is_still_ours guards against a program that closes all descriptors and opens files of its own.
static bool is_still_ours(const struct counters *counters, size_t i) {
    uint64_t id = 0;
    return ioctl(counters->files[i], PERF_EVENT_IOC_ID, &id) == 0 && id == counters->ids[i];
}

void counters_close(struct counters *counters) {
    counters->are_open = false;
    for (size_t i = 0; i < LENGTH(counters->files); i++) {
        if (counters->files[i] >= 0 && is_still_ours(counters, i)) {
            system_close(counters->files[i]);
        }
        counters->files[i] = -1;
    }
}

void counters_read(struct counters *counters, struct stream *stream, int64_t time) {
    int programs_errno = errno;
    struct {
        uint64_t count, values[2];
    } group;
    counters->are_open = is_still_ours(counters, 0) && system_read(counters->files[0], &group, sizeof group) == sizeof group;
    if (counters->are_open) {
        PUT(stream, KIND_COUNTERS, stream_step(stream, time), group.values[0] - counters->values[0], group.values[1] - counters->values[1]);
        memcpy(counters->values, group.values, sizeof group.values);
        counters->time = time;
    }
    errno = programs_errno;
}

static uint64_t number_after(const char *text, const char *label) {
    const char *at = strstr(text, label);
    if (at == NULL) {
        return 0;
    }
    at += strlen(label);
    return take_number(&at, 10);
}

// increment returns by how much a total has grown, and keeps it.
static uint64_t increment(uint64_t *previous, uint64_t total) {
    uint64_t growth = (int64_t)(total - *previous) > 0 ? total - *previous : 0;
    *previous += growth;
    return growth;
}

void usage_note(struct stream *stream, int64_t time) {
    static uint64_t bytes_read;
    static uint64_t bytes_written;
    int programs_errno = errno;
    char text[256];
    read_text("/proc/self/statm", text, sizeof text);
    uint64_t resident = number_after(text, " ") * process.page_size;
    uint64_t own = own_bytes_read;
    read_text("/proc/self/io", text, sizeof text);
    uint64_t more_read = increment(&bytes_read, number_after(text, "rchar: ") - own);
    uint64_t more_written = increment(&bytes_written, number_after(text, "wchar: "));
    PUT(stream, KIND_USAGE, stream_step(stream, time), resident, more_read, more_written);
    errno = programs_errno;
}

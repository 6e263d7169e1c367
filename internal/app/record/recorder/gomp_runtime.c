#include "gomp_runtime.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>

// The linker marks both ends of the section.
extern struct next *first_entry_point[] __asm__("__start_gomp_entry_points") __attribute__((visibility("hidden")));
extern struct next *end_of_entry_points[] __asm__("__stop_gomp_entry_points") __attribute__((visibility("hidden")));

// A runtime has the functions that the code between two addresses calls.
struct runtime {
    const struct runtime *older;
    uintptr_t begin, end;
    bool is_followed;
    function functions[]; // by entry point; NULL if it has none there
};

static _Atomic(const struct runtime *) private_runtimes; // those that only one module sees
static _Atomic(const struct runtime *) public_runtime;

// widen_to_segment changes the addresses of a runtime to those of the module's segment that holds them.
static int widen_to_segment(struct dl_phdr_info *module, size_t size, void *data) {
    (void)size;
    struct runtime *runtime = data;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t begin = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && runtime->begin - begin < segment->p_memsz) {
            runtime->begin = begin;
            runtime->end = begin + segment->p_memsz;
            return 1;
        }
    }
    return 0;
}

static const struct runtime *load_runtime(const void *caller) {
    size_t count = (size_t)(end_of_entry_points - first_entry_point);
    struct runtime *runtime = calloc(1, sizeof *runtime + count * sizeof(function));
    if (runtime == NULL) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        runtime->functions[i] = next_if_any(first_entry_point[i], caller);
    }
    static struct next barrier = {.name = "GOMP_barrier"};
    const void *in_runtime = (const void *)next_if_any(&barrier, caller);
    runtime->is_followed = in_runtime != NULL && symbol_seen_from(in_runtime, "__kmpc_fork_call", NULL) == NULL;
    if (barrier.found != NULL) {
        public_runtime = runtime;
        return runtime;
    }
    runtime->begin = (uintptr_t)caller;
    runtime->end = runtime->begin + 1;
    dl_iterate_phdr(widen_to_segment, runtime);
    runtime->older = private_runtimes;
    while (!atomic_compare_exchange_weak(&private_runtimes, &runtime->older, runtime)) {
    }
    return runtime;
}

static const struct runtime *runtime_for(const void *caller) {
    for (const struct runtime *runtime = private_runtimes; runtime != NULL; runtime = runtime->older) {
        if (runtime->begin <= (uintptr_t)caller && (uintptr_t)caller < runtime->end) {
            return runtime;
        }
    }
    const struct runtime *runtime = public_runtime;
    if (runtime == NULL) {
        int programs_errno = errno;
        runtime = load_runtime(caller);
        errno = programs_errno;
    }
    return runtime;
}

struct gomp_function gomp_function_for(struct next **entry_point, const void *caller) {
    const struct runtime *runtime = runtime_for(caller);
    function real = runtime == NULL ? NULL : runtime->functions[entry_point - first_entry_point];
    if (real == NULL) {
        return (struct gomp_function){.real = next_function(*entry_point, caller)};
    }
    return (struct gomp_function){.real = real, .is_followed = runtime->is_followed};
}

#include "next.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "modules.h"

static void *symbol_in(void *scope, const char *name, const char *version) {
    void *symbol = version == NULL ? NULL : dlvsym(scope, name, version);
    if (symbol == NULL) {
        symbol = dlsym(scope, name);
    }
    dlerror(); // The program must not find our failure there.
    return symbol;
}

static bool is_ours(const void *symbol) {
    Dl_info own;
    Dl_info other;
    return dladdr((void *)is_ours, &own) != 0 && dladdr(symbol, &other) != 0 && own.dli_fbase == other.dli_fbase;
}

// The module stays open, so that the symbol stays valid.
static void *symbol_of_module(const char *path, const char *name, const char *version) {
    void *module = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (module == NULL) {
        dlerror();
        return NULL;
    }
    void *symbol = symbol_in(module, name, version);
    if (symbol == NULL || is_ours(symbol)) {
        dlclose(module);
        return NULL;
    }
    return symbol;
}

void *symbol_seen_from(const void *address, const char *name, const char *version) {
    Dl_info module;
    return dladdr(address, &module) == 0 ? NULL : symbol_of_module(module.dli_fname, name, version);
}

// symbol_anywhere serves a caller that cannot be told, as after a tail call.
static void *symbol_anywhere(const char *name, const char *version) {
    for (const struct link_map *module = _r_debug.r_map; module != NULL; module = module->l_next) {
        void *symbol = module->l_name[0] == '\0' ? NULL : symbol_of_module(module->l_name, name, version);
        if (symbol != NULL) {
            return symbol;
        }
    }
    return NULL;
}

// An answer is the function that one caller gets. Two extensions may each bring a runtime of their own.
struct answer {
    const struct next *next;
    const void *caller;
    function found;
};

function next_if_any(struct next *next, const void *caller) {
    function found = (function)symbol_in(RTLD_NEXT, next->name, next->version);
    if (found != NULL) {
        next->found = found;
        return found;
    }
    found = (function)symbol_seen_from(caller, next->name, next->version);
    return found != NULL ? found : (function)symbol_anywhere(next->name, next->version);
}

static function search(struct next *next, const void *caller) {
    function found = next_if_any(next, caller);
    if (found == NULL) {
        (void)dprintf(STDERR_FILENO, "prvlens: the program calls %s, which none of its libraries has\n", next->name);
        _exit(127);
    }
    return found;
}

function next_search(struct next *next, const void *caller) {
    static THREAD_LOCAL struct answer answers[31];
    struct answer *answer = &answers[((uintptr_t)caller ^ (uintptr_t)next) % LENGTH(answers)];
    if (answer->next != next || answer->caller != caller) {
        int programs_errno = errno;
        *answer = (struct answer){.next = next, .caller = caller, .found = search(next, caller)};
        errno = programs_errno;
    }
    return answer->found;
}

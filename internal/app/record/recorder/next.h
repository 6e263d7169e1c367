// Each wrapper calls the function that the program would have called without this library.
#pragma once

#include "system.h"

typedef void (*function)(void);

// A next is the function of some name that follows ours.
struct next {
    const char *name;
    const char *version;     // of the symbol, where a library has several; or NULL
    _Atomic(function) found; // set if it is the same for every caller
};

// next_search looks among all libraries, and then among those that only the caller's module sees,
// as a Python extension has them. It ends the process if there is none, as the loader would have.
function next_search(struct next *next, const void *caller);

// next_if_any looks in the same places, and returns NULL if there is none.
function next_if_any(struct next *next, const void *caller);

static inline function next_function(struct next *next, const void *caller) {
    function found = atomic_load_explicit(&next->found, memory_order_relaxed);
    return found != NULL ? found : next_search(next, caller);
}

// symbol_seen_from returns a symbol of the module that holds an address, or of those that it needs; or NULL.
void *symbol_seen_from(const void *address, const char *name, const char *version);

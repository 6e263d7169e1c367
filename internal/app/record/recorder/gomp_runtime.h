// A worker of OpenMP must not ask the loader for a function: the thread that it works for may hold the
// loader's lock, in the constructor of a library. So all entry points of a runtime are found at once,
// by the thread that opens the first region.
#pragma once

#include "next.h"

// ENTRY_POINT defines one, in a section that lists them all.
#define ENTRY_POINT(variable, symbol, symbol_version)                                                                            \
    static struct next variable##_next = {.name = #symbol, .version = (symbol_version)};                                         \
    __attribute__((section("gomp_entry_points"), used)) static struct next *(variable) = &variable##_next

struct gomp_function {
    function real;
    bool is_followed; // It is false for LLVM's runtime, which has GCC's entry points too, and which ompt.c follows.
};

// gomp_function_for returns what some code would call at an entry point. Two extensions may each bring a runtime of their own.
struct gomp_function gomp_function_for(struct next **entry_point, const void *caller);

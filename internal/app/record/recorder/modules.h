// A module is the executable or a library. Each thread finds them in /proc/self/maps as their
// addresses come up, since the loader's own list needs a lock that a signal handler cannot take.
#pragma once

#include "stream.h"

struct module {
    uintptr_t begin, end;       // of its code
    uintptr_t bias;             // what the loader has added to its addresses
    const uint8_t *frame_index; // its .eh_frame_hdr, or NULL
    uint32_t number;            // in the stream; 0 for code that has no file
};

struct modules {
    struct module known[256];
    size_t count;
    uint32_t recorded;

    // These are here because a signal may find little room on the stack.
    char chunk[4096];
    char line[PATH_MAX + 128];
};

// modules_find returns the module that has an address, or NULL. It records one that is new.
const struct module *modules_find(struct modules *modules, struct stream *stream, uintptr_t address);

// unloads counts the calls to dlclose, after which an address may mean other code. While unloading is above 0, one is under way.
extern _Atomic unsigned unloads, unloading;

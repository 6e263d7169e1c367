// Stacks turns the stack of a thread into a node of its tree.
//
// Unwinding costs more than a short MPI call. So a stack is cached with the slots in which its
// return addresses lay. A later call from the same place only checks that those slots are unchanged.
#pragma once

#include "frames.h"
#include "machine.h"
#include "tree.h"

enum { MAX_FRAMES = 128 };

// A code is what is known of one address.
struct code {
    uintptr_t address;
    const struct module *module;
    struct rule rule;
};

struct slot {
    uintptr_t address, value;
};

// A cached stack is one that has been unwound before.
struct cached_stack {
    const struct site *site;
    uintptr_t frame;
    uint32_t node;
    uint32_t first_slot, slot_count;
    uint32_t next; // in its bucket
};

struct stacks {
    uintptr_t low, high; // the bounds of the thread's stack
    unsigned unloads;    // when the caches were last cleared

    uint32_t cached_count, slot_count;
    uint32_t buckets[1 << 12];
    struct cached_stack cached[1 << 13];
    struct slot slots[1 << 17];
    struct code codes[1 << 12];

    struct modules modules;
    struct tree tree;

    // These have the stack that was unwound last, from its innermost frame.
    size_t depth;
    struct code unwound[MAX_FRAMES];
    struct slot unwound_slots[MAX_FRAMES];
};

// stacks_start makes the stacks those of the calling thread.
void stacks_start(struct stacks *stacks);

// stacks_here returns the node of a site at the end of the present stack. The caller is the wrapper's return address.
uint32_t stacks_here(struct stacks *stacks, struct stream *stream, const struct site *site, const void *caller);
// stacks_interrupted returns the node of the stack that a signal has interrupted.
uint32_t stacks_interrupted(struct stacks *stacks, struct stream *stream, const ucontext_t *context);
// stacks_address returns the node of one address, without callers.
uint32_t stacks_address(struct stacks *stacks, struct stream *stream, uintptr_t address);

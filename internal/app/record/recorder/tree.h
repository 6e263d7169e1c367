// A thread's tree has each stack that it has recorded, so that a record needs only the number of a node.
// A node is a frame, or a site at the end of some frames. Node 0 is the root.
#pragma once

#include "modules.h"

// A site is a sort of call or construct. Each is a constant, so its address tells it from the others.
struct site {
    enum site_class class;
    const char *name;
    bool never_summed;
};

struct node {
    uintptr_t key; // an address of code, or of a site
    uint32_t parent;
    uint32_t module;
    uint32_t next; // in its bucket

    // These are the totals of the current window, past the size limit.
    uint32_t count;
    int64_t time;
};

struct tree {
    uint32_t last;
    uint32_t buckets[1 << 14];
    struct node nodes[1 << 18];
};

// tree_frame returns the node of an address below a parent, or the parent if the tree is nearly full.
uint32_t tree_frame(struct tree *tree, struct stream *stream, uint32_t parent, const struct module *module, uintptr_t address);
// tree_site returns the node of a site below a parent, or below the root if the tree is nearly full.
uint32_t tree_site(struct tree *tree, struct stream *stream, uint32_t parent, const struct site *site);

// spread maps two numbers to a position in a table whose size is a power of two.
static inline size_t spread(uint64_t a, uint64_t b, size_t size) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (size_t)(((a * golden_ratio + b) * golden_ratio) >> 40) & (size - 1);
}

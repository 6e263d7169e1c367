#include "tree.h"

// RESERVED nodes are left for the sites below the root, of which there are fewer.
enum { RESERVED = 2048 };

static uint32_t *bucket_of(struct tree *tree, const struct node *node) {
    return &tree->buckets[spread(node->key, node->parent, LENGTH(tree->buckets))];
}

static uint32_t find(struct tree *tree, const struct node *wanted) {
    uint32_t number = *bucket_of(tree, wanted);
    while (number != 0) {
        const struct node *node = &tree->nodes[number];
        if (node->key == wanted->key && node->parent == wanted->parent && node->module == wanted->module) {
            break;
        }
        number = node->next;
    }
    return number;
}

static uint32_t add(struct tree *tree, struct node node) {
    uint32_t *bucket = bucket_of(tree, &node);
    node.next = *bucket;
    *bucket = ++tree->last;
    tree->nodes[tree->last] = node;
    return tree->last;
}

static bool is_nearly_full(const struct tree *tree) { return tree->last >= LENGTH(tree->nodes) - RESERVED; }

uint32_t tree_frame(struct tree *tree, struct stream *stream, uint32_t parent, const struct module *module, uintptr_t address) {
    struct node frame = {.parent = parent};
    if (module != NULL && module->number != 0) {
        frame.module = module->number;
        frame.key = address - module->bias;
    }
    uint32_t number = find(tree, &frame);
    if (number != 0) {
        return number;
    }
    if (is_nearly_full(tree)) {
        return parent;
    }
    PUT(stream, KIND_FRAME, parent, frame.module, frame.key);
    return add(tree, frame);
}

uint32_t tree_site(struct tree *tree, struct stream *stream, uint32_t parent, const struct site *site) {
    struct node node = {.key = (uintptr_t)site, .parent = parent};
    uint32_t number = find(tree, &node);
    if (number == 0 && is_nearly_full(tree)) {
        node.parent = 0;
        number = find(tree, &node);
    }
    if (number != 0) {
        return number;
    }
    stream_put_text(stream, KIND_SITE, node.parent, site->class, site->name);
    return add(tree, node);
}

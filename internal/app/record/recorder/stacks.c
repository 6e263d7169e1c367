#include "stacks.h"

#include <pthread.h>
#include <string.h>

static void clear_cache(struct stacks *stacks) {
    if (stacks->cached_count > 0) {
        memset(stacks->buckets, 0, sizeof stacks->buckets);
    }
    stacks->cached_count = 0;
    stacks->slot_count = 0;
}

void stacks_start(struct stacks *stacks) {
    clear_cache(stacks); // Their slots are on the stack of an earlier thread.
    void *low = NULL;
    size_t size = 0;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    stacks->low = (uintptr_t)low;
    stacks->high = stacks->low + size;
}

// forget_unloaded clears all that is known of addresses, if a library may have gone since.
static inline void forget_unloaded(struct stacks *stacks) {
    unsigned latest = atomic_load_explicit(&unloads, memory_order_acquire);
    if (latest != stacks->unloads) {
        stacks->unloads = latest;
        stacks->modules.count = 0;
        memset(stacks->codes, 0, sizeof stacks->codes);
        clear_cache(stacks);
    }
}

static const struct code *code_at(struct stacks *stacks, struct stream *stream, uintptr_t address) {
    struct code *code = &stacks->codes[spread(address, 0, LENGTH(stacks->codes))];
    if (code->address != address) {
        code->address = address;
        code->module = modules_find(&stacks->modules, stream, address);
        code->rule = frames_rule(code->module == NULL ? NULL : code->module->frame_index, address);
    }
    return code;
}

// A slot that is checked may lie between the variables of another function by now.
__attribute__((no_sanitize_address)) static inline uintptr_t word_at(uintptr_t address) { return *(const uintptr_t *)address; }

// is_on_stack reports whether a word can be read. A function may keep some below the stack pointer.
static bool is_on_stack(const struct stacks *stacks, const struct registers *r, uintptr_t address) {
    enum { RED_ZONE = 128 };
    bool is_own_stack = stacks->low + RED_ZONE <= r->sp && r->sp < stacks->high; // and not that of a coroutine
    bool is_word = address != 0 && address % sizeof address == 0;
    return is_own_stack && is_word && address >= r->sp - RED_ZONE && address <= stacks->high - sizeof address;
}

// address_of returns where a place is, or 0.
static uintptr_t address_of(const struct stacks *stacks, const struct registers *r, struct place place, uintptr_t frame) {
    uintptr_t offset = (uintptr_t)place.offset;
    switch (place.base) {
    case BASE_SP:
        return r->sp + offset;
    case BASE_FP:
        return r->fp + offset;
    case BASE_FRAME:
        return frame + offset;
    case BASE_STORED_AT_FP:
        return is_on_stack(stacks, r, r->fp + offset) ? word_at(r->fp + offset) : 0;
    default:
        return 0;
    }
}

// step_out turns registers into those of the caller, and tells where the return address lay.
static bool step_out(const struct stacks *stacks, const struct rule *rule, struct registers *r, struct slot *slot) {
    uintptr_t frame = address_of(stacks, r, rule->frame, 0);
    *slot = (struct slot){.address = address_of(stacks, r, rule->return_address, frame)};
    if (rule->return_address.base == BASE_NONE) {
        slot->value = r->link;
    } else if (is_on_stack(stacks, r, slot->address)) {
        slot->value = word_at(slot->address);
    }
    if (frame < r->sp || slot->value == 0) {
        return false;
    }
    uintptr_t saved_fp = address_of(stacks, r, rule->fp, frame);
    if (rule->fp.base != BASE_NONE) {
        r->fp = is_on_stack(stacks, r, saved_fp) ? word_at(saved_fp) : 0;
    }
    r->sp = frame;
    r->link = 0;
    r->pc = (slot->value & ADDRESS_BITS) - 1; // The call is the instruction before.
    return true;
}

// unwind returns the node of the stack that some registers are on.
static uint32_t unwind(struct stacks *stacks, struct stream *stream, struct registers r) {
    stacks->depth = 0;
    if (unloading > 0) {
        return 0;
    }
    forget_unloaded(stacks);
    for (bool more = true; more && stacks->depth < MAX_FRAMES; stacks->depth++) {
        struct code *code = &stacks->unwound[stacks->depth];
        *code = *code_at(stacks, stream, r.pc);
        more = step_out(stacks, &code->rule, &r, &stacks->unwound_slots[stacks->depth]);
    }
    uint32_t node = 0;
    for (size_t i = stacks->depth; i > 0; i--) {
        const struct code *code = &stacks->unwound[i - 1];
        node = tree_frame(&stacks->tree, stream, node, code->module, code->address);
    }
    return node;
}

static bool is_unchanged(const struct stacks *stacks, const struct cached_stack *known) {
    const struct slot *slots = &stacks->slots[known->first_slot];
    for (uint32_t i = 0; i < known->slot_count; i++) {
        if (word_at(slots[i].address) != slots[i].value) {
            return false;
        }
    }
    return true;
}

// add_to_cache keeps the stack that was unwound last, as far as it lies above a frame.
static void add_to_cache(struct stacks *stacks, uint32_t *bucket, struct cached_stack known) {
    if (stacks->cached_count + 1 == LENGTH(stacks->cached) || stacks->slot_count + MAX_FRAMES > LENGTH(stacks->slots)) {
        clear_cache(stacks);
    }
    known.first_slot = stacks->slot_count;
    for (const struct slot *slot = stacks->unwound_slots; slot < stacks->unwound_slots + stacks->depth; slot++) {
        if (slot->value != 0 && slot->address > known.frame) {
            stacks->slots[known.first_slot + known.slot_count++] = *slot;
        }
    }
    if (known.slot_count == 0) {
        return; // Nothing would tell this stack from another.
    }
    stacks->slot_count += known.slot_count;
    known.next = *bucket;
    *bucket = ++stacks->cached_count;
    stacks->cached[*bucket] = known;
}

__attribute__((noinline)) static uint32_t unwind_and_cache(struct stacks *stacks, struct stream *stream, uint32_t *bucket, struct cached_stack known) {
    struct registers r = {0};
    READ_REGISTERS(r);
    known.node = tree_site(&stacks->tree, stream, unwind(stacks, stream, r), known.site);
    add_to_cache(stacks, bucket, known);
    return known.node;
}

__attribute__((noinline)) uint32_t stacks_here(struct stacks *stacks, struct stream *stream, const struct site *site,
                                               const void *caller) {
    forget_unloaded(stacks);
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    uint32_t *bucket = &stacks->buckets[spread((uintptr_t)caller, frame, LENGTH(stacks->buckets))];
    for (uint32_t number = *bucket; number != 0; number = stacks->cached[number].next) {
        const struct cached_stack *known = &stacks->cached[number];
        if (known->frame == frame && known->site == site && is_unchanged(stacks, known)) {
            return known->node;
        }
    }
    uint32_t node = unwind_and_cache(stacks, stream, bucket, (struct cached_stack){.site = site, .frame = frame});
    __asm__ volatile(""); // A tail call would take this frame off the stack that is cached.
    return node;
}

uint32_t stacks_interrupted(struct stacks *stacks, struct stream *stream, const ucontext_t *context) {
    return unwind(stacks, stream, registers_of(context));
}

uint32_t stacks_address(struct stacks *stacks, struct stream *stream, uintptr_t address) {
    forget_unloaded(stacks);
    return tree_frame(&stacks->tree, stream, 0, code_at(stacks, stream, address)->module, address);
}

// Code that is built with -finstrument-functions calls these on entering and leaving each function.
#include "events.h"
#include "wrapper.h"

// An exit names its function, since an exception or a jump may skip those of others.
static void record_function(enum kind kind, const void *address) {
    struct thread *t = begin_event();
    if (t == NULL) {
        return;
    }
    int64_t time = now();
    if (!is_summing(t, time)) {
        uint32_t node = stacks_address(&t->stacks, &t->stream, (uintptr_t)address);
        PUT(&t->stream, kind, stream_step(&t->stream, time), node);
    }
    end_writing(t);
}

WRAPPER(void, __cyg_profile_func_enter, ((void *, address), (void *, caller))) {
    (void)caller;
    record_function(KIND_FUNCTION_ENTER, address);
}

WRAPPER(void, __cyg_profile_func_exit, ((void *, address), (void *, caller))) {
    (void)caller;
    record_function(KIND_FUNCTION_LEAVE, address);
}

// A module's .eh_frame says, for each address, how to get from the registers there to the caller's.
// The unwinders of the C library and libunwind take locks, and can deadlock in a signal handler.
#pragma once

#include "system.h"

// A base is what an address in a rule is counted from.
enum base {
    BASE_NONE,         // for a saved register: it is unchanged. For the frame: the stack ends here.
    BASE_SP,           // the stack pointer
    BASE_FP,           // the frame pointer
    BASE_STORED_AT_FP, // The frame's address is stored at the offset, as in a function that aligns its stack.
    BASE_FRAME,        // the frame's address, which is the caller's stack pointer
    BASE_LOST,         // The register cannot be recovered.
};

struct place {
    int32_t offset;
    enum base base;
};

struct rule {
    struct place frame, return_address, fp;
};

// frames_rule returns the rule at an address. Its frame has BASE_NONE if there is none that we can follow.
struct rule frames_rule(const uint8_t *frame_index, uintptr_t address);

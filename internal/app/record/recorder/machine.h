// The registers that unwinding needs, on each processor.
#pragma once

#include <ucontext.h>

#include "system.h"

struct registers {
    uintptr_t pc, sp, fp;
    uintptr_t link; // the return address, where a register has it; else 0
};

#if defined(__x86_64__)

// These are the registers' numbers in DWARF.
enum { DWARF_FP = 6, DWARF_SP = 7 };
#define ADDRESS_BITS UINTPTR_MAX

#define READ_REGISTERS(r) __asm__ volatile("lea 0(%%rip), %0; mov %%rsp, %1; mov %%rbp, %2" : "=a"((r).pc), "=c"((r).sp), "=d"((r).fp))

static inline struct registers registers_of(const ucontext_t *context) {
    const greg_t *saved = context->uc_mcontext.gregs;
    return (struct registers){.pc = (uintptr_t)saved[REG_RIP], .sp = (uintptr_t)saved[REG_RSP], .fp = (uintptr_t)saved[REG_RBP]};
}

#elif defined(__aarch64__)

enum { DWARF_FP = 29, DWARF_SP = 31 };
// The bits above these may sign a return address.
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1)

#define READ_REGISTERS(r) __asm__ volatile("adr %0, .; mov %1, sp; mov %2, x29" : "=&r"((r).pc), "=&r"((r).sp), "=&r"((r).fp))

static inline struct registers registers_of(const ucontext_t *context) {
    const mcontext_t *saved = &context->uc_mcontext;
    return (struct registers){.pc = saved->pc, .sp = saved->sp, .fp = saved->regs[29], .link = saved->regs[30]};
}

#else
#error "prvlens records only on x86-64 and 64-bit Arm"
#endif

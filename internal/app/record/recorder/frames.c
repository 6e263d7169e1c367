#include "frames.h"

#include <string.h>

#include "machine.h"

// These are DWARF's encodings of pointers, its instructions for frames, and the operations of its expressions.
enum {
    PE_FORMAT = 0x0f, PE_ULEB = 0x01, PE_UDATA2 = 0x02, PE_UDATA4 = 0x03, PE_SLEB = 0x09, PE_SDATA2 = 0x0a, PE_SDATA4 = 0x0b,
    PE_APPLICATION = 0x70, PE_PCREL = 0x10, PE_DATAREL = 0x30,
};
enum {
    CFA_NOP = 0x00, CFA_ADVANCE_LOC1 = 0x02, CFA_ADVANCE_LOC2 = 0x03, CFA_ADVANCE_LOC4 = 0x04, CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06, CFA_UNDEFINED = 0x07, CFA_SAME_VALUE = 0x08, CFA_REGISTER = 0x09, CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b, CFA_DEF_CFA = 0x0c, CFA_DEF_CFA_REGISTER = 0x0d, CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_DEF_CFA_EXPRESSION = 0x0f, CFA_EXPRESSION = 0x10, CFA_OFFSET_EXTENDED_SF = 0x11, CFA_DEF_CFA_SF = 0x12,
    CFA_DEF_CFA_OFFSET_SF = 0x13, CFA_NEGATE_RA_STATE = 0x2d, CFA_ARGS_SIZE = 0x2e,
    CFA_ADVANCE_LOC = 0x40, CFA_OFFSET = 0x80, CFA_RESTORE = 0xc0, CFA_OPERAND = 0x3f,
};
enum { OP_DEREF = 0x06, OP_BREG0 = 0x70, OP_BREG_RIP = 0x80 };

// take_leb reads a number of variable length.
static uint64_t take_leb(const uint8_t **at, bool is_signed) {
    uint64_t number = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = *(*at)++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
    } while (byte >= 0x80 && shift < 64);
    if (is_signed && (byte & 0x40) != 0 && shift < 64) {
        number |= UINT64_MAX << shift;
    }
    return number;
}

static uint64_t take_unsigned(const uint8_t **at) { return take_leb(at, false); }
static int64_t take_signed(const uint8_t **at) { return (int64_t)take_leb(at, true); }

// take_fixed reads a little-endian number of some bytes.
static uint64_t take_fixed(const uint8_t **at, size_t size) {
    uint64_t number = 0;
    memcpy(&number, *at, size);
    *at += size;
    return number;
}

static uintptr_t take_pointer(const uint8_t **at, uint8_t encoding) {
    uintptr_t base = (encoding & PE_APPLICATION) == PE_PCREL ? (uintptr_t)*at : 0;
    switch (encoding & PE_FORMAT) {
    case PE_ULEB:
        return base + take_unsigned(at);
    case PE_SLEB:
        return base + (uintptr_t)take_signed(at);
    case PE_UDATA2:
        return base + take_fixed(at, 2);
    case PE_SDATA2:
        return base + (uintptr_t)(int16_t)take_fixed(at, 2);
    case PE_UDATA4:
        return base + take_fixed(at, 4);
    case PE_SDATA4:
        return base + (uintptr_t)(int32_t)take_fixed(at, 4);
    default:
        return base + take_fixed(at, 8);
    }
}

// find_entry returns the entry of the last function that begins by an address, or NULL.
static const uint8_t *find_entry(const uint8_t *index, uintptr_t address) {
    enum { VERSION = 1 };
    if (index[0] != VERSION || index[3] != (PE_DATAREL | PE_SDATA4)) {
        return NULL;
    }
    const uint8_t *table = index + 4;
    take_pointer(&table, index[1]); // the start of .eh_frame
    size_t low = 0;
    size_t high = take_pointer(&table, index[2]);
    const uint8_t *entry = NULL;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int32_t row[2]; // a function's begin and its entry, from the index
        memcpy(row, table + middle * sizeof row, sizeof row);
        if ((uintptr_t)index + (uintptr_t)row[0] <= address) {
            entry = index + row[1];
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return entry;
}

// A table is the state of the program that builds a function's rules, address by address.
struct table {
    uint64_t code_factor;
    int64_t data_factor;
    uint64_t return_register;
    uint8_t pointer_encoding;
    bool has_augmentation;

    uintptr_t address;
    struct rule rule, initial;
    struct rule remembered[8];
    size_t depth;
};

static void set_register(struct table *table, uint64_t number, enum base base, int64_t offset) {
    struct place place = {.base = base, .offset = (int32_t)offset};
    if (number == table->return_register) {
        table->rule.return_address = place;
    } else if (number == DWARF_FP) {
        table->rule.fp = place;
    }
}

static void restore_register(struct table *table, uint64_t number) {
    struct place initial = number == DWARF_FP ? table->initial.fp : table->initial.return_address;
    set_register(table, number, initial.base, initial.offset);
}

static enum base base_of(uint64_t number) {
    if (number == DWARF_SP) {
        return BASE_SP;
    }
    return number == DWARF_FP ? BASE_FP : BASE_LOST;
}

// take_expression knows those that compilers and linkers write. Any other gives BASE_LOST.
static struct place take_expression(const uint8_t **at) {
    uint64_t length = take_unsigned(at);
    const uint8_t *operation = *at;
    *at += length;
    struct place place = {.base = BASE_LOST};
    if (length < 2 || (*operation != OP_BREG0 + DWARF_FP && *operation != OP_BREG0 + DWARF_SP)) {
        return place;
    }
    enum base base = base_of(*operation++ - OP_BREG0);
    place.offset = (int32_t)take_signed(&operation);
    if (operation == *at || *operation == OP_BREG_RIP) { // The latter is in a linker's stub, which mostly just jumps.
        place.base = base;
    } else if (base == BASE_FP && *operation == OP_DEREF && operation + 1 == *at) {
        place.base = BASE_STORED_AT_FP;
    }
    return place;
}

// apply_to_register runs an instruction whose first operand is a register that is saved or restored.
static bool apply_to_register(struct table *table, uint8_t instruction, const uint8_t **at) {
    uint64_t number = take_unsigned(at);
    switch (instruction) {
    case CFA_OFFSET_EXTENDED:
        set_register(table, number, BASE_FRAME, (int64_t)take_unsigned(at) * table->data_factor);
        return true;
    case CFA_OFFSET_EXTENDED_SF:
        set_register(table, number, BASE_FRAME, take_signed(at) * table->data_factor);
        return true;
    case CFA_RESTORE_EXTENDED:
        restore_register(table, number);
        return true;
    case CFA_SAME_VALUE:
        set_register(table, number, BASE_NONE, 0);
        return true;
    case CFA_REGISTER:
        take_unsigned(at);
        set_register(table, number, BASE_LOST, 0);
        return true;
    case CFA_UNDEFINED:
        set_register(table, number, BASE_LOST, 0);
        return true;
    case CFA_EXPRESSION: {
        struct place place = take_expression(at);
        set_register(table, number, place.base, place.offset);
        return true;
    }
    default:
        return false;
    }
}

// apply_extended runs an instruction that has no operand in its own byte. It reports false for one that it does not know.
static bool apply_extended(struct table *table, uint8_t instruction, const uint8_t **at) {
    struct place *frame = &table->rule.frame;
    switch (instruction) {
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE:
        return true;
    case CFA_ARGS_SIZE:
        take_unsigned(at);
        return true;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        table->address += take_fixed(at, (size_t)1 << (instruction - CFA_ADVANCE_LOC1)) * table->code_factor;
        return true;
    case CFA_REMEMBER_STATE:
        if (table->depth == LENGTH(table->remembered)) {
            return false;
        }
        table->remembered[table->depth++] = table->rule;
        return true;
    case CFA_RESTORE_STATE:
        if (table->depth == 0) {
            return false;
        }
        table->rule = table->remembered[--table->depth];
        return true;
    case CFA_DEF_CFA:
        frame->base = base_of(take_unsigned(at));
        frame->offset = (int32_t)take_unsigned(at);
        return true;
    case CFA_DEF_CFA_SF:
        frame->base = base_of(take_unsigned(at));
        frame->offset = (int32_t)(take_signed(at) * table->data_factor);
        return true;
    case CFA_DEF_CFA_REGISTER:
        frame->base = base_of(take_unsigned(at));
        return true;
    case CFA_DEF_CFA_OFFSET:
        frame->offset = (int32_t)take_unsigned(at);
        return true;
    case CFA_DEF_CFA_OFFSET_SF:
        frame->offset = (int32_t)(take_signed(at) * table->data_factor);
        return true;
    case CFA_DEF_CFA_EXPRESSION:
        *frame = take_expression(at);
        return true;
    default:
        return apply_to_register(table, instruction, at);
    }
}

// run runs instructions until the table has the rule for an address.
static bool run(struct table *table, const uint8_t *at, const uint8_t *end, uintptr_t address) {
    while (at < end && table->address <= address) {
        uint8_t instruction = *at++;
        uint8_t operand = instruction & CFA_OPERAND;
        switch (instruction - operand) {
        case CFA_ADVANCE_LOC:
            table->address += operand * table->code_factor;
            break;
        case CFA_OFFSET:
            set_register(table, operand, BASE_FRAME, (int64_t)take_unsigned(&at) * table->data_factor);
            break;
        case CFA_RESTORE:
            restore_register(table, operand);
            break;
        default:
            if (!apply_extended(table, instruction, &at)) {
                return false;
            }
        }
    }
    return true;
}

// read_common starts a table from the entry that many functions share.
static bool read_common(struct table *table, const uint8_t *at) {
    uint64_t length = take_fixed(&at, 4);
    const uint8_t *end = at + length;
    at += 4; // its id
    uint8_t version = *at++;
    const char *augmentation = (const char *)at;
    at += strlen(augmentation) + 1;
    table->code_factor = take_unsigned(&at);
    table->data_factor = take_signed(&at);
    table->return_register = version == 1 ? *at++ : take_unsigned(&at);
    table->has_augmentation = augmentation[0] == 'z';
    if (table->has_augmentation) {
        uint64_t size = take_unsigned(&at);
        const uint8_t *data = at;
        at += size;
        for (const char *letter = augmentation + 1; *letter != '\0'; letter++) {
            if (*letter == 'R') {
                table->pointer_encoding = *data++;
            } else if (*letter == 'P') {
                uint8_t encoding = *data++;
                take_pointer(&data, encoding);
            } else if (*letter == 'L') {
                data++;
            }
        }
    }
    bool known = (table->has_augmentation || augmentation[0] == '\0') && run(table, at, end, UINTPTR_MAX);
    table->initial = table->rule;
    return known;
}

struct rule frames_rule(const uint8_t *frame_index, uintptr_t address) {
    const struct rule none = {0};
    const uint8_t *at = frame_index == NULL ? NULL : find_entry(frame_index, address);
    if (at == NULL) {
        return none;
    }
    uint64_t length = take_fixed(&at, 4);
    const uint8_t *end = at + length;
    const uint8_t *common = at;
    common -= take_fixed(&at, 4);
    struct table table = {0};
    if (length == UINT32_MAX || !read_common(&table, common)) {
        return none;
    }
    table.address = take_pointer(&at, table.pointer_encoding);
    if (address - table.address >= take_pointer(&at, table.pointer_encoding & PE_FORMAT)) {
        return none;
    }
    if (table.has_augmentation) {
        uint64_t size = take_unsigned(&at);
        at += size;
    }
    return run(&table, at, end, address) ? table.rule : none;
}

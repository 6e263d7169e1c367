#include "modules.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>

#include "process.h"
#include "wrapper.h"

_Atomic unsigned unloads, unloading;

WRAPPER(int, dlclose, ((void *, handle))) {
    FIND_REAL(dlclose, dlclose);
    unloading++;
    int result = real(handle);
    unloads++;
    unloading--;
    return result;
}

// A mapping is a line of /proc/self/maps.
struct mapping {
    uintptr_t begin, end;
    uint64_t offset, inode;
    bool readable, executable;
    const char *path;
};

static struct mapping parse_mapping(const char *line) {
    struct mapping mapping = {0};
    mapping.begin = take_number(&line, 16);
    mapping.end = take_number(&line, 16);
    if (strlen(line) > sizeof "rwxp") {
        mapping.readable = line[0] == 'r';
        mapping.executable = line[2] == 'x';
        line += sizeof "rwxp";
    }
    mapping.offset = take_number(&line, 16);
    take_number(&line, 16); // the device's major number
    take_number(&line, 16); // and its minor one
    mapping.inode = take_number(&line, 10);
    mapping.path = line + strspn(line, " ");
    return mapping;
}

// find_mapping looks for the mapping that has an address, and the first of the same file before it.
static bool find_mapping(struct modules *modules, int maps, uintptr_t address, struct mapping *found, struct mapping *first) {
    size_t length = 0;
    for (ssize_t size; (size = system_read(maps, modules->chunk, sizeof modules->chunk)) > 0;) {
        for (ssize_t i = 0; i < size; i++) {
            if (modules->chunk[i] != '\n') {
                modules->line[length] = modules->chunk[i];
                length += length < sizeof modules->line - 1;
                continue;
            }
            modules->line[length] = '\0';
            length = 0;
            *found = parse_mapping(modules->line);
            bool is_gap = found->inode == 0 && found->path[0] == '\0';
            if (!is_gap && (found->inode != first->inode || found->inode == 0)) {
                *first = *found;
            }
            if (address < found->end) {
                return address >= found->begin;
            }
        }
    }
    return false;
}

// read_headers fills a module in from the ELF headers at the start of its file.
static bool read_headers(struct module *module, const struct mapping *first) {
    const ElfW(Ehdr) *header = (const void *)first->begin;
    if (!first->readable || first->offset != 0 || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > first->end - first->begin) {
        return false;
    }
    const ElfW(Phdr) *segments = (const void *)(first->begin + header->e_phoff);
    uintptr_t frame_index = 0;
    bool has_bias = false;
    for (const ElfW(Phdr) *segment = segments; segment < segments + header->e_phnum; segment++) {
        if (segment->p_type == PT_LOAD && !has_bias) {
            module->bias = first->begin - (segment->p_vaddr - segment->p_offset);
            has_bias = true;
        } else if (segment->p_type == PT_GNU_EH_FRAME) {
            frame_index = segment->p_vaddr;
        }
    }
    if (has_bias && frame_index != 0) {
        module->frame_index = (const uint8_t *)(module->bias + frame_index);
    }
    return has_bias;
}

static bool discover(struct modules *modules, struct stream *stream, uintptr_t address, struct module *module) {
    int maps = system_open("/proc/self/maps", O_RDONLY);
    if (maps < 0) {
        return false;
    }
    struct mapping code = {0};
    struct mapping first = {0};
    bool found = find_mapping(modules, maps, address, &code, &first);
    system_close(maps);
    if (!found || !code.executable) {
        return false;
    }
    *module = (struct module){.begin = code.begin, .end = code.end};
    if (code.path[0] != '\0' && read_headers(module, &first)) {
        struct stat file = {0};
        stat(code.path, &file); // The reader takes a size of 0 for a file that is gone.
        stream_put_text(stream, KIND_MODULE, (uint64_t)file.st_size, (uint64_t)file.st_mtime, code.path);
        module->number = ++modules->recorded;
    }
    return true;
}

const struct module *modules_find(struct modules *modules, struct stream *stream, uintptr_t address) {
    for (const struct module *module = modules->known; module < modules->known + modules->count; module++) {
        if (module->begin <= address && address < module->end) {
            return module;
        }
    }
    if (modules->count == LENGTH(modules->known)) {
        return NULL;
    }
    int programs_errno = errno;
    bool found = discover(modules, stream, address, &modules->known[modules->count]);
    errno = programs_errno;
    return found ? &modules->known[modules->count++] : NULL;
}

#include "system.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

_Atomic uint64_t own_bytes_read;

int system_open(const char *path, int flags) { return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0666); }

ssize_t system_read(int file, void *data, size_t size) {
    ssize_t length = syscall(SYS_read, file, data, size);
    if (length > 0) {
        atomic_fetch_add(&own_bytes_read, (uint64_t)length);
    }
    return length;
}

ssize_t system_write(int file, const void *data, size_t size) { return syscall(SYS_write, file, data, size); }

void system_close(int file) { syscall(SYS_close, file); }

void read_text(const char *path, char *text, size_t size) {
    text[0] = '\0';
    int file = system_open(path, O_RDONLY);
    if (file < 0) {
        return;
    }
    ssize_t length = system_read(file, text, size - 1);
    text[length < 0 ? 0 : length] = '\0';
    system_close(file);
}

uint64_t take_number(const char **text, unsigned base) {
    static const char digits[] = "0123456789abcdef";
    uint64_t number = 0;
    while (**text != '\0') {
        const char *digit = memchr(digits, **text, base);
        ++*text;
        if (digit == NULL) {
            break;
        }
        number = number * base + (uint64_t)(digit - digits);
    }
    return number;
}

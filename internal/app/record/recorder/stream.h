// A stream is the file of one thread's records. It is written through a shared mapping, and each
// record's kind goes in last, so the file is whole up to its last record whenever the job is killed.
#pragma once

#include <limits.h>

#include "format.h"
#include "system.h"

struct stream {
    uint8_t *next;  // where the next record goes
    uint8_t *limit; // up to where it may reach
    int64_t time;   // of the latest step

    uint8_t *mapping;
    size_t mapped;
    off_t mapping_offset;
    bool stopped;
    char path[PATH_MAX];
};

// stream_grow makes room for a record, and reports false once the stream has stopped.
bool stream_grow(struct stream *stream, size_t size);
// stream_close cuts the file to its records. The stream takes no more.
void stream_close(struct stream *stream);
// stream_abandon stops a stream without touching its file, as the child of a fork must.
void stream_abandon(struct stream *stream);
void stream_put_text(struct stream *stream, enum kind kind, uint64_t first, uint64_t second, const char *text);

static inline bool stream_has_file(const struct stream *stream) { return stream->mapping != NULL; }

enum { MAX_VARINT = 10 };

static inline uint8_t *put_varint(uint8_t *at, uint64_t number) {
    for (; number >= 0x80; number >>= 7) {
        *at++ = (uint8_t)(number | 0x80);
    }
    *at++ = (uint8_t)number;
    return at;
}

static inline bool stream_has_room(struct stream *stream, size_t size) {
    return (uintptr_t)stream->next + size <= (uintptr_t)stream->limit || stream_grow(stream, size);
}

// stream_commit makes the record that ends at end part of the file.
static inline void stream_commit(struct stream *stream, enum kind kind, uint8_t *end) {
    atomic_thread_fence(memory_order_release);
    *(volatile uint8_t *)stream->next = (uint8_t)kind;
    stream->next = end;
}

static inline void stream_put(struct stream *stream, enum kind kind, const uint64_t *numbers, size_t count) {
    if (!stream_has_room(stream, 1 + count * MAX_VARINT)) {
        return;
    }
    uint8_t *at = stream->next + 1;
    for (size_t i = 0; i < count; i++) {
        at = put_varint(at, numbers[i]);
    }
    stream_commit(stream, kind, at);
}

#define PUT(stream, kind, ...)                                                                                                   \
    do {                                                                                                                         \
        const uint64_t numbers[] = {__VA_ARGS__};                                                                                \
        stream_put(stream, kind, numbers, LENGTH(numbers));                                                                      \
    } while (0)

// stream_step moves the stream's time forward, and returns by how much.
static inline uint64_t stream_step(struct stream *stream, int64_t time) {
    int64_t step = time > stream->time ? time - stream->time : 0;
    stream->time += step;
    return (uint64_t)step;
}

// zigzag keeps a small difference small, whatever its sign.
static inline uint64_t zigzag(uint64_t difference) { return (difference << 1) ^ (0 - (difference >> 63)); }

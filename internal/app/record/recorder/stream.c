#include "stream.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "process.h"

enum {
    MIN_GROWTH = 16 << 10,
    MAX_GROWTH = 1 << 20,
    // LAST_RECORD is kept free at the end of each mapping, to say why the stream stopped.
    LAST_RECORD = 1 + MAX_VARINT,
};

static off_t stream_size(const struct stream *stream) {
    return stream_has_file(stream) ? stream->mapping_offset + (stream->next - stream->mapping) : 0;
}

// growth doubles a small file, and takes steps that are small beside the size limit.
static size_t growth(off_t size) {
    uint64_t step = (uint64_t)size < MAX_GROWTH ? (uint64_t)size : MAX_GROWTH;
    if (step > process.size_limit / 8) {
        step = process.size_limit / 8;
    }
    return step < MIN_GROWTH ? MIN_GROWTH : step;
}

// reserve returns an errno or 0. Blocks that are not allocated now would end the job by SIGBUS
// on a full disk, and a file beyond its limit would end it by SIGXFSZ.
static int reserve(int file, off_t offset, size_t length) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)offset + length > limit.rlim_cur) {
        return EFBIG;
    }
    int error;
    do {
        error = posix_fallocate(file, offset, (off_t)length);
    } while (error == EINTR);
    return error;
}

// remap moves the mapping forward, and returns an errno or 0. The file is open only meanwhile,
// since the program may close any descriptor and use its number again.
static int remap(struct stream *stream, size_t needed) {
    off_t size = stream_size(stream);
    off_t offset = size - size % (off_t)process.page_size;
    size_t length = (size_t)(size - offset) + needed + growth(size);
    int file = system_open(stream->path, stream_has_file(stream) ? O_RDWR : O_RDWR | O_CREAT | O_EXCL);
    if (file < 0) {
        return errno;
    }
    uint8_t *mapping = MAP_FAILED;
    int error = reserve(file, offset, length);
    if (error == 0) {
        mapping = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
        error = errno;
    }
    system_close(file);
    if (mapping == MAP_FAILED) {
        return error;
    }
    if (stream_has_file(stream)) {
        process_count_bytes((uint64_t)(offset - stream->mapping_offset));
        munmap(stream->mapping, stream->mapped);
    } else {
        size = sizeof STREAM_HEADER - 1;
        memcpy(mapping, STREAM_HEADER, (size_t)size);
    }
    stream->mapping = mapping;
    stream->mapped = length;
    stream->mapping_offset = offset;
    stream->next = mapping + (size - offset);
    stream->limit = mapping + length - LAST_RECORD;
    return 0;
}

bool stream_grow(struct stream *stream, size_t size) {
    if (stream->stopped) {
        return false;
    }
    int programs_errno = errno;
    int error = remap(stream, size);
    if (error != 0) {
        if (stream_has_file(stream)) {
            stream_commit(stream, KIND_STOPPED, put_varint(stream->next + 1, (uint64_t)error));
        }
        stream_abandon(stream);
    }
    errno = programs_errno;
    return error == 0;
}

void stream_put_text(struct stream *stream, enum kind kind, uint64_t first, uint64_t second, const char *text) {
    size_t length = strlen(text);
    if (!stream_has_room(stream, 1 + 3 * MAX_VARINT + length)) {
        return;
    }
    uint8_t *at = put_varint(stream->next + 1, first);
    at = put_varint(at, second);
    at = put_varint(at, length);
    stream_commit(stream, kind, mempcpy(at, text, length));
}

void stream_abandon(struct stream *stream) {
    stream->stopped = true;
    stream->limit = NULL;
}

void stream_close(struct stream *stream) {
    stream_abandon(stream);
    if (stream_has_file(stream) && truncate(stream->path, stream_size(stream)) != 0) {
        return; // The file keeps the zeros at its end, which do no harm.
    }
}

package parser

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/base/store/cache"
)

// noticeAbove is the size from which the user is told of an index.
const noticeAbove = 100e6

var (
	errOverLimit = errors.New("it exceeds PRVLENS_CACHE_SIZE")
	errPipe      = errors.New("a pipe can be read only once")
)

// An outcome says what became of a new index.
type outcome struct {
	folder  cache.Folder
	limit   cache.Limit
	size    int64
	failure error // why the index is not kept
	evicted int64 // the size of the other indexes that made room for it
}

// conclude trims the folder of a new index, and tells the user the outcome.
func (ix index) conclude(o outcome) {
	o.evicted += o.folder.Trim(o.limit.Bytes, ix.key.Trace)
	ix.notify(o.notice(ix.path))
}

func (l *loader) notify(notice string) {
	if notice != "" && l.opts.Notice != nil {
		l.opts.Notice(notice)
	}
}

// notice returns what the user should know, or "". It is said once, since an
// index that is kept is not built again.
func (o outcome) notice(path string) string {
	subject := fmt.Sprintf("the index of %s (%s)", filepath.Base(path), humanize.Bytes(uint64(o.size)))
	var text string
	switch {
	case errors.Is(o.failure, errOverLimit) && o.limit.Bytes == 0: // The user has turned the cache off.
	case errors.Is(o.failure, errOverLimit):
		text = fmt.Sprintf("%s is not kept, since %v (%s), so the trace is read again each time",
			subject, o.failure, humanize.Bytes(uint64(o.limit.Bytes)))
	case o.failure != nil:
		text = fmt.Sprintf("%s is not kept, so the trace is read again each time: %v", subject, o.failure)
	case o.size >= noticeAbove || o.evicted >= noticeAbove:
		text = fmt.Sprintf("%s is kept in %s; PRVLENS_CACHE names another folder, and 'prvlens cache clear' frees the room",
			subject, o.folder.Path)
	}
	if text != "" && o.evicted > 0 {
		text += fmt.Sprintf("; %s of older indexes made way for it", humanize.Bytes(uint64(o.evicted)))
	}
	return text
}

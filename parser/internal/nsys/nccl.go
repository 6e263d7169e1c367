package nsys

import (
	"encoding/json"

	"github.com/prvlens/prvlens/parser/internal/capture"
	"github.com/prvlens/prvlens/parser/internal/sqlite"
)

// An ncclPayload is what NCCL tells of a call, if the export includes JSON. Older versions give only the size.
type ncclPayload struct {
	Communicator json.Number `json:"NCCL communicator ID"` // It is equal on all members.
	Ranks        int64       `json:"No. of ranks"`
	Bytes        int64       `json:"Message size [bytes]"`
}

// An ncclBatch sums the calls of a thread since its ncclGroupStart. Their kernel is launched only in ncclGroupEnd.
type ncclBatch struct {
	depth int
	bytes int64
	group *capture.Group
	// isMixed says that the calls are of several groups.
	isMixed bool
}

// An ncclReader gives NCCL's ranges the sizes and groups that their kernels then get.
type ncclReader struct {
	file    *capture.File
	batches map[*capture.Row]ncclBatch
}

func newNCCLReader(file *capture.File) ncclReader {
	return ncclReader{file: file, batches: map[*capture.Row]ncclBatch{}}
}

// describe takes the ranges of each thread in the order of time.
func (n ncclReader) describe(s *capture.Slice, name, payload []byte) {
	var call ncclPayload
	if len(payload) > 0 {
		_ = json.Unmarshal(payload, &call) // A field of another form is only left out.
	}
	s.Bytes = call.Bytes
	if call.Communicator != "" {
		s.Group = n.file.Group("NCCL " + call.Communicator.String())
		s.Group.Size = max(s.Group.Size, int(sqlite.Unsigned(call.Ranks)))
	}
	batch := n.batches[s.Row]
	switch string(name) {
	case "ncclGroupStart":
		batch.depth++
	case "ncclGroupEnd":
		batch.end(s)
	case "ncclRecv": // As for a message, the size is what is sent.
		batch.add(0, s.Group)
	default:
		batch.add(s.Bytes, s.Group)
	}
	n.batches[s.Row] = batch
}

func (b *ncclBatch) add(bytes int64, group *capture.Group) {
	if b.depth == 0 {
		return
	}
	b.bytes += bytes
	if group != nil {
		b.isMixed = b.isMixed || b.group != nil && b.group != group
		b.group = group
	}
}

// end gives the sums to the outermost ncclGroupEnd.
func (b *ncclBatch) end(s *capture.Slice) {
	if b.depth > 1 {
		b.depth--
		return
	}
	s.Bytes = b.bytes
	if !b.isMixed {
		s.Group = b.group
	}
	*b = ncclBatch{}
}

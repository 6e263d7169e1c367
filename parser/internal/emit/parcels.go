package emit

import (
	"github.com/prvlens/prvlens/internal/base/minheap"
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/internal/base/store/column"
)

// Where several readers share the processes of a job, the two ends of a message may
// be read by different ones. So each reader packs its endpoints into parcels, by the
// share that is to match their channel, and that share reads them in the next round.

// parcelSize is in endpoints. A reader holds one parcel for each share.
const parcelSize = 1 << 10

// endpointFields is the number of columns of a parcel.
const endpointFields = 11

func (e *Endpoint) fields() [endpointFields]int64 {
	var outgoing int64
	if e.Outgoing {
		outgoing = 1
	}
	return [...]int64{
		e.Physical, e.Physical - e.Logical, e.Size, int64(e.Thread), int64(e.CPU), int64(e.Number), outgoing,
		int64(e.Communicator), int64(e.Tag), int64(e.From), int64(e.To),
	}
}

// A parcel has some endpoints, as a column for each field.
type parcel [endpointFields][]int64

func (p *parcel) len() int { return len(p[0]) }

func (p *parcel) endpoint(i int) *Endpoint {
	return &Endpoint{
		Physical: p[0][i], Logical: p[0][i] - p[1][i], Size: p[2][i],
		Thread: int32(p[3][i]), CPU: uint32(p[4][i]), Number: uint32(p[5][i]), Outgoing: p[6][i] != 0,
		Channel:    Channel{Communicator: uint32(p[7][i]), Tag: uint32(p[8][i]), From: int32(p[9][i]), To: int32(p[10][i])},
		HasChannel: true,
	}
}

// An Outbox packs the endpoints of one reader.
type Outbox struct {
	builder *store.Builder
	open    []parcel             // by share
	packed  [][]store.Attachment // by share
	bytes   []byte
	err     error
}

// NewOutbox returns an outbox for some shares, whose parcels go to a builder's file.
func NewOutbox(b *store.Builder, shares int) *Outbox {
	return &Outbox{builder: b, open: make([]parcel, shares), packed: make([][]store.Attachment, shares)}
}

// Add adds an endpoint for a share.
func (o *Outbox) Add(share int, e *Endpoint) {
	p := &o.open[share]
	for i, field := range e.fields() {
		p[i] = append(p[i], field)
	}
	if p.len() == parcelSize {
		o.pack(share)
	}
}

func (o *Outbox) pack(share int) {
	p := &o.open[share]
	o.bytes = column.AppendInt(o.bytes[:0], p.len())
	for i := range p {
		o.bytes = column.Append(o.bytes, p[i])
		p[i] = p[i][:0]
	}
	packed, err := o.builder.Attach(o.bytes)
	if o.err == nil {
		o.err = err
	}
	o.packed[share] = append(o.packed[share], packed)
}

// Close packs the last endpoints, and returns the parcels of each share.
func (o *Outbox) Close() ([][]store.Attachment, error) {
	for share := range o.open {
		if o.open[share].len() > 0 {
			o.pack(share)
		}
	}
	return o.packed, o.err
}

// An Inbox reads the parcels that all readers have packed for one share. It keeps
// them in step, so that only the messages that are under way are held.
type Inbox struct {
	senders minheap.Heap[*sender]
	bytes   []byte
}

// A sender is the parcels from one reader.
type sender struct {
	part   *store.Store
	packed []store.Attachment // those that are still to unpack
	parcel parcel
	at     int
}

// Add adds the parcels that lie in one part.
func (in *Inbox) Add(part *store.Store, packed []store.Attachment) {
	in.senders.Push(0, int64(in.senders.Len()), &sender{part: part, packed: packed})
}

// Match gives a matcher up to some endpoints, and reports whether there may be more.
func (in *Inbox) Match(m *Matcher, limit int) (more bool, _ error) {
	for ; limit > 0 && in.senders.Len() > 0; limit-- {
		head := in.senders.Head()
		switch s := head.Value; {
		case s.at < s.parcel.len():
			e := s.parcel.endpoint(s.at)
			s.at++
			m.match(e)
			in.senders.ReplaceHead(e.Physical, head.Tie)
		case len(s.packed) == 0:
			in.senders.Pop()
		default:
			if err := s.unpack(&in.bytes); err != nil {
				return false, err
			}
		}
	}
	return in.senders.Len() > 0, nil
}

func (s *sender) unpack(buf *[]byte) error {
	r, err := s.part.ReadAttachment(s.packed[0], buf)
	if err != nil {
		return err
	}
	count := r.Int()
	for i := range s.parcel {
		s.parcel[i] = append(s.parcel[i][:0], make([]int64, count)...)
		r.Read(s.parcel[i])
	}
	s.packed = s.packed[1:]
	s.at = 0
	return nil
}

package dial

import (
	"bufio"
	"io"
	"net"
	"sync"

	"github.com/jezek/xgb"
)

// A transport is the socket as xgb sees it. xgb takes each write for one
// request, while the server counts them all, so the numbers in its replies and
// errors are translated back.
type transport struct {
	net.Conn

	out          *bufio.Writer
	hello        []byte // sent in place of xgb's first write
	ours, theirs uint16 // the last request's number, to xgb and to the server

	mu   sync.Mutex
	sent [1 << 16]request // by the server's number

	in      *bufio.Reader
	greeted bool
	head    []byte // what xgb has not read of a message's first bytes
	rest    int    // and of its others
}

type request struct {
	number  uint16 // xgb's
	batched bool
}

func newTransport(sock net.Conn, hello []byte) *transport {
	return &transport{Conn: sock, in: bufio.NewReader(sock), out: bufio.NewWriterSize(sock, 64<<10), hello: hello}
}

// Opcodes of the requests that begin the parts of a frame.
const (
	opChangeGC = 56
	opCopyArea = 62
	opPutImage = 72
)

func (t *transport) Write(requests []byte) (int, error) {
	if hello := t.hello; hello != nil {
		t.hello = nil
		_, err := t.Conn.Write(hello)
		return len(requests), err
	}
	t.number(requests)
	n, err := t.out.Write(requests)
	if err != nil {
		return n, err
	}
	switch requests[0] {
	case opChangeGC, opCopyArea, opPutImage:
		return n, nil
	}
	return n, t.out.Flush()
}

func (t *transport) number(requests []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ours++
	for rest := requests; len(rest) > 0; {
		size := min(len(rest), 4*max(1, int(xgb.Get16(rest[2:]))))
		t.theirs++
		t.sent[t.theirs], rest = request{t.ours, size < len(requests)}, rest[size:]
	}
}

func (t *transport) Read(p []byte) (n int, err error) {
	for len(t.head) == 0 && t.rest == 0 {
		if err := t.nextMessage(); err != nil {
			return 0, err
		}
	}
	if len(t.head) > 0 {
		n = copy(p, t.head)
		t.head = t.head[n:]
		return n, nil
	}
	n, err = t.in.Read(p[:min(len(p), t.rest)])
	t.rest -= n
	return n, err
}

func (t *transport) nextMessage() error {
	const failure, reply, leastSize = 0, 1, 32
	head := make([]byte, 8)
	if _, err := io.ReadFull(t.in, head); err != nil {
		return err
	}
	t.head, t.rest = head, leastSize-len(head)
	if !t.greeted {
		t.greeted, t.rest = true, 4*int(xgb.Get16(head[6:]))
		return nil
	}
	if head[0] != reply && head[0] != failure {
		return nil
	}
	t.mu.Lock()
	r := t.sent[xgb.Get16(head[2:])]
	t.mu.Unlock()
	xgb.Put16(head[2:], r.number)
	if head[0] == reply {
		t.rest += 4 * int(xgb.Get32(head[4:]))
	} else if r.batched { // after a second error for one number, xgb would never match a reply again
		_, err := t.in.Discard(t.rest)
		t.head, t.rest = nil, 0
		return err
	}
	return nil
}

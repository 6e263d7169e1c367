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

	out                  *bufio.Writer
	setup                []byte // sent in place of xgb's first write
	clientSeq, serverSeq uint16 // the last request's sequence number, as xgb and the server count

	mu   sync.Mutex
	sent [1 << 16]request // by the server's number

	in            *bufio.Reader
	gotSetupReply bool
	head          []byte // the unread part of a message's header
	rest          int    // how many bytes of the message follow its header, and are unread
}

// A request is what is remembered of one that was sent.
type request struct {
	number  uint16 // as xgb counts
	batched bool   // it was one of several in a write
}

func newTransport(sock net.Conn, setup []byte) *transport {
	return &transport{Conn: sock, in: bufio.NewReader(sock), out: bufio.NewWriterSize(sock, 64<<10), setup: setup}
}

// Opcodes of the requests that begin the parts of a frame.
const (
	opChangeGC = 56
	opCopyArea = 62
	opPutImage = 72
)

func (t *transport) Write(requests []byte) (int, error) {
	if t.setup != nil {
		_, err := t.Conn.Write(t.setup)
		t.setup = nil
		return len(requests), err
	}
	t.record(requests)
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

// record counts one write of xgb, and each of the requests in it.
func (t *transport) record(requests []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.clientSeq++
	for rest := requests; len(rest) > 0; {
		words := max(1, int(xgb.Get16(rest[2:])))
		size := min(len(rest), 4*words)
		t.serverSeq++
		t.sent[t.serverSeq] = request{number: t.clientSeq, batched: size < len(requests)}
		rest = rest[size:]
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

// The first byte of a message from the server is one of these, or else the code of an event.
const (
	errorMessage = 0
	replyMessage = 1
)

// Every message has at least minMessageSize bytes. The first headerSize of them
// hold its sequence number and its further length, in words.
const (
	minMessageSize = 32
	headerSize     = 8
)

// nextMessage reads the header of a message, and translates its sequence number.
func (t *transport) nextMessage() error {
	head := make([]byte, headerSize)
	if _, err := io.ReadFull(t.in, head); err != nil {
		return err
	}
	t.head = head
	if !t.gotSetupReply {
		t.gotSetupReply = true
		t.rest = 4 * int(xgb.Get16(head[6:]))
		return nil
	}
	t.rest = minMessageSize - headerSize
	kind := head[0]
	if kind != replyMessage && kind != errorMessage {
		return nil
	}
	t.mu.Lock()
	r := t.sent[xgb.Get16(head[2:])]
	t.mu.Unlock()
	xgb.Put16(head[2:], r.number)
	if kind == replyMessage {
		t.rest += 4 * int(xgb.Get32(head[4:]))
		return nil
	}
	if r.batched {
		// After a second error for one number, xgb would never match a reply again.
		return t.dropMessage()
	}
	return nil
}

func (t *transport) dropMessage() error {
	_, err := t.in.Discard(t.rest)
	t.head = nil
	t.rest = 0
	return err
}

// Package remote starts `prvlens serve` on another host, through the user's own
// ssh, and carries calls to it. It knows nothing of what they ask.
//
//	window or command -> ssh -> login shell -> prvlens serve
//	                                        -> prvlens serve --launch -> srun -> prvlens serve
//
// The far end first writes lines of text, among which the client looks for its
// own, so banners and start-up files do no harm. After the greeting, each
// direction is one zstd stream, in which an answer that resembles an earlier
// one costs little. Inside that, yamux gives each call a stream of its own,
// with flow control, and notices a link that has gone silent.
//
// A call is two frames, its name and its question. The reply is any number of
// parts, and then an answer or a failure. Closing the stream cancels the call.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/hashicorp/yamux"
	"github.com/klauspost/compress/zstd"

	"github.com/prvlens/prvlens/internal/base/panics"
)

// An Error is a failure of the link to a host, and not of what was asked.
type Error struct {
	Host string
	Text string
	// Advice names the flags that would help, if any would.
	Advice string
	// Lost tells that the link had been working.
	Lost bool
	// CanInstall tells that the host lacks a fitting prvlens, and that one is at hand.
	CanInstall bool
	// WantedArchive, unless empty, is the name of the archive that would have to be at hand.
	WantedArchive string
}

func (e *Error) Error() string { return strings.TrimSpace(e.Host + ": " + e.Text + "\n" + e.Advice) }

// A Link is a connection to an engine. It is safe for concurrent use.
type Link struct {
	host string
	// settings are the dialer's, with the program that was installed if one was.
	settings Settings
	session  *yamux.Session
	// hangUp ends ssh, and returns the last lines of its standard error.
	hangUp func() string
}

// Settings returns those that start the same engine again.
func (l *Link) Settings() Settings { return l.settings }

// Call asks a question, hands on the parts of the reply as they come, and returns the answer.
func (l *Link) Call(ctx context.Context, name string, question []byte, part func([]byte) error) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	stream, err := l.session.OpenStream()
	if err != nil {
		return nil, l.lost()
	}
	stop := context.AfterFunc(ctx, func() { _ = stream.SetDeadline(time.Now()) })
	defer func() {
		stop()
		go abandon(stream)
	}()
	frames := appendFrame(nil, nameFrame, []byte(name))
	frames = appendFrame(frames, questionFrame, question)
	if _, err := stream.Write(frames); err != nil {
		return nil, l.interrupted(ctx)
	}
	for {
		kind, data, err := readFrame(stream)
		if err != nil || ctx.Err() != nil {
			return nil, l.interrupted(ctx)
		}
		cause := int(kind) - failureFrame
		switch {
		case kind == answerFrame:
			return data, nil
		case kind == partFrame:
			if err := part(data); err != nil {
				return nil, err
			}
		case 0 <= cause && cause < len(causes):
			return nil, &failure{host: l.host, text: string(data), cause: causes[cause]}
		default: // the far end does not speak the protocol
			return nil, l.lost()
		}
	}
}

// interrupted returns the error of a call whose stream has failed or was cancelled.
func (l *Link) interrupted(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return l.lost()
}

// abandon closes a stream, and takes what is still on its way so that the far end can finish.
func abandon(stream *yamux.Stream) {
	_ = stream.Close()
	_ = stream.SetDeadline(time.Time{})
	_, _ = io.Copy(io.Discard, stream)
}

// lost ends the link, and returns the error that tells so.
func (l *Link) lost() error {
	_ = l.session.Close()
	text := "the connection was lost"
	if stderr := l.hangUp(); stderr != "" {
		text += ":\n" + stderr
	}
	return &Error{Host: l.host, Text: text, Lost: true}
}

// IsUp reports whether the link is not known to be lost.
func (l *Link) IsUp() bool { return !l.session.IsClosed() }

// Close ends the engine, and with it any job that it runs in.
func (l *Link) Close() { _ = l.lost() }

// causes are the errors that [errors.Is] still finds in a failure that came over the link.
var causes = []error{nil, fs.ErrNotExist, fs.ErrPermission, fs.ErrExist}

// A failure is the error of a question.
type failure struct {
	host, text string
	cause      error
}

func (f *failure) Error() string { return f.host + ": " + f.text }
func (f *failure) Unwrap() error { return f.cause }

// A frame is its kind, its length in four bytes, and its data.
const (
	nameFrame = iota
	questionFrame
	partFrame
	answerFrame
	failureFrame // plus the index of its cause
)

const maxFrameSize = 1<<31 - 1

func appendFrame(to []byte, kind byte, data []byte) []byte {
	if len(data) > maxFrameSize {
		kind = failureFrame
		data = fmt.Appendf(nil, "%d bytes are too many to send", len(data))
	}
	to = append(to, kind)
	to = binary.LittleEndian.AppendUint32(to, uint32(len(data)))
	return append(to, data...)
}

func readFrame(in io.Reader) (kind byte, _ []byte, _ error) {
	var head [5]byte
	if _, err := io.ReadFull(in, head[:]); err != nil {
		return 0, nil, err
	}
	var data bytes.Buffer // grows by what arrives, not by what is announced
	_, err := io.CopyN(&data, in, int64(binary.LittleEndian.Uint32(head[1:])))
	return head[0], data.Bytes(), err
}

// A compressed joins the two directions of a link into the one stream that yamux wants.
type compressed struct {
	*io.PipeReader
	out *zstd.Encoder
}

func (c compressed) Write(data []byte) (int, error) {
	n, err := c.out.Write(data)
	return n, cmp.Or(err, c.out.Flush())
}

func newSession(in io.Reader, out io.Writer, side func(io.ReadWriteCloser, *yamux.Config) (*yamux.Session, error)) (*yamux.Session, error) {
	const history = 4 << 20
	encoder, err := zstd.NewWriter(out,
		zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(history),
		zstd.WithEncoderLevel(zstd.SpeedBetterCompression),
	)
	if err != nil {
		return nil, err
	}
	decoder, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(history))
	if err != nil {
		return nil, err
	}
	// Closing a session waits for its reader, and a read of standard input cannot be interrupted.
	plain, feed := io.Pipe()
	go func() {
		defer decoder.Close()
		feed.CloseWithError(panics.Call(func() error {
			_, err := decoder.WriteTo(feed)
			return err
		}))
	}()
	config := yamux.DefaultConfig()
	config.LogOutput = io.Discard
	config.MaxStreamWindowSize = 1 << 20
	config.KeepAliveInterval = 15 * time.Second
	config.ConnectionWriteTimeout = time.Minute
	return side(compressed{plain, encoder}, config)
}

package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/prvlens/prvlens/internal/base/panics"
)

// A Build tells one prvlens from another. Two can talk if they have the same Protocol.
type Build struct{ Protocol, Version string }

// The far end's own lines have this mark, one of these words, and details.
const (
	mark = "@prvlens "

	saysReplaced = "replaced" // a start-up file has replaced the shell that ssh started
	saysLogin    = "login"    // the login shell starts
	saysPlatform = "platform" // the login shell runs, on this system
	saysNoSetup  = "setup"    // the setup failed
	saysMissing  = "missing"  // there is no such program
	saysReady    = "ready"    // no program fits, and the client may send one
	saysNoCopy   = "nocopy"   // that one could not be saved or run
	saysRelay    = "relay"    // the launcher starts, from this build
	saysProgress = "progress" // the launcher wrote this
	saysEngine   = "engine"   // the greeting of this build; calls follow
)

func greet(out io.Writer, word string, b Build) error {
	_, err := fmt.Fprintf(out, "%s%s %s %s\n", mark, word, b.Protocol, b.Version)
	return err
}

// A Handler answers a call. It may first send parts, one at a time.
type Handler func(ctx context.Context, name string, question []byte, part func([]byte) error) ([]byte, error)

// stopTimeout is how long one end waits for the other to finish in good order.
const stopTimeout = 5 * time.Second

// Serve answers calls until the input or ctx ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, b Build, handle Handler) error {
	if err := greet(out, saysEngine, b); err != nil {
		return err
	}
	session, err := newSession(in, out, yamux.Server)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var calls sync.WaitGroup
	for {
		stream, err := session.AcceptStreamWithContext(ctx)
		if err != nil {
			break
		}
		calls.Go(func() { reply(ctx, stream, handle) })
	}
	cancel()
	// The calls remove their scratch files, but a stuck one must not keep a job alive.
	done := make(chan struct{})
	go func() {
		_ = session.Close()
		calls.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(stopTimeout):
	}
	return nil
}

func reply(ctx context.Context, stream io.ReadWriteCloser, handle Handler) {
	defer stream.Close()
	_, name, nameErr := readFrame(stream)
	_, question, err := readFrame(stream)
	if cmp.Or(nameErr, err) != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() { // the client cancels a call by closing its stream
		_, _ = io.Copy(io.Discard, stream)
		cancel()
	}()
	send := func(kind byte, data []byte) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		_, err := stream.Write(appendFrame(nil, kind, data))
		return err
	}
	var answer []byte
	err = panics.Call(func() (err error) {
		answer, err = handle(ctx, string(name), question, func(part []byte) error { return send(partFrame, part) })
		return err
	})
	// If the last frame cannot be sent, nobody is left to tell.
	if err != nil {
		_ = send(failureKind(err), []byte(err.Error()))
	} else {
		_ = send(answerFrame, answer)
	}
}

// failureKind returns the kind of the frame that carries an error.
func failureKind(err error) byte {
	cause := slices.IndexFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
	return byte(failureFrame + max(0, cause))
}

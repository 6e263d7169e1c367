// Package askpass brings the questions of ssh to the program that started it.
//
//	ssh -> prvlens PROMPT -> Unix socket -> the window
//
// ssh runs the program in SSH_ASKPASS for each question, and reads the answer
// from its output. That program is prvlens itself, which hands the question to
// the first prvlens. The socket lies in a folder that only the user can enter,
// and lasts for one login. An answer passes through it and through a pipe, and
// nowhere else. Windows has had such sockets since 2018.
package askpass

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

// socketVariable holds the path of the socket, and tells prvlens that ssh has started it.
const socketVariable = "PRVLENS_ASKPASS"

// A Kind is the sort of answer that a question wants.
type Kind int

// These are the kinds of questions.
const (
	Secret  Kind = iota // a password, a passphrase or a code
	Consent             // "yes", as for the key of a new host
	Notice              // none: ssh withdraws it once a security key has been touched
)

// A Question is one prompt of ssh's.
type Question struct {
	Kind   Kind
	Prompt string
}

// A Handler returns the answer to a question, or false for none. Its context
// ends if ssh withdraws the question.
type Handler func(context.Context, Question) (answer string, ok bool)

// A Server takes the questions of one login.
type Server struct {
	program  string
	folder   string
	listener net.Listener
	cancel   context.CancelFunc
	running  sync.WaitGroup
}

// UserHasOwn reports whether the environment chooses how ssh asks, as a desktop with a key ring does.
func UserHasOwn() bool {
	_, err := exec.LookPath(os.Getenv("SSH_ASKPASS"))
	return err == nil || IsForbidden()
}

// IsForbidden reports whether the environment lets ssh run no asker.
func IsForbidden() bool { return os.Getenv("SSH_ASKPASS_REQUIRE") == "never" }

// Listen starts a server.
func Listen(handle Handler) (*Server, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	s := &Server{program: program}
	err = s.listenIn(os.TempDir())
	// The path of a socket has about 100 bytes at most, which a long TMPDIR may use up.
	if err != nil && s.listenIn("/tmp") != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.cancel = cancel
	s.running.Go(func() {
		for {
			conn, err := s.listener.Accept()
			if err != nil {
				return
			}
			s.running.Go(func() { serve(ctx, conn, handle) })
		}
	})
	return s, nil
}

func (s *Server) listenIn(parent string) (err error) {
	s.folder, err = os.MkdirTemp(parent, "prvlens")
	if err != nil {
		return err
	}
	s.listener, err = net.Listen("unix", filepath.Join(s.folder, "ask"))
	if err != nil {
		_ = os.RemoveAll(s.folder)
	}
	return err
}

// Environment returns the variables that make ssh ask this server.
func (s *Server) Environment() []string {
	env := []string{"SSH_ASKPASS=" + s.program, "SSH_ASKPASS_REQUIRE=force", socketVariable + "=" + s.listener.Addr().String()}
	if os.Getenv("DISPLAY") == "" {
		env = append(env, "DISPLAY=none") // Before OpenSSH 8.4, ssh runs no asker without a display.
	}
	return env
}

// Close withdraws the open questions, and removes the socket.
func (s *Server) Close() {
	_ = s.listener.Close()
	s.cancel()
	s.running.Wait()
	_ = os.RemoveAll(s.folder)
}

func serve(ctx context.Context, conn net.Conn, handle Handler) {
	defer conn.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	const maxQuestionSize = 1 << 20
	var q Question
	if json.NewDecoder(io.LimitReader(conn, maxQuestionSize)).Decode(&q) != nil {
		return
	}
	go func() { // ssh withdraws a question by ending the asker
		_, _ = io.Copy(io.Discard, conn)
		cancel()
	}()
	if answer, ok := handle(ctx, q); ok {
		_, _ = io.WriteString(conn, answer+"\n")
	}
}

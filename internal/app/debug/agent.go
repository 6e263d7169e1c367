package debug

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/prvlens/prvlens/internal/app/debug/node"
	"github.com/prvlens/prvlens/internal/app/live/ranks"
	"github.com/prvlens/prvlens/internal/app/remote"
)

// An agent is the session's end of the helper that runs the gdbs of one node.
type agent struct {
	outbox chan node.Message
	done   chan struct{}
}

// agentOf returns the agent of a rank's node, and starts it if there is none. The caller holds the lock.
func (s *session) agentOf(p node.Process) *agent {
	const outboxSize = 1024
	if s.agents[p.Host] == nil {
		a := &agent{outbox: make(chan node.Message, outboxSize), done: make(chan struct{})}
		s.agents[p.Host] = a
		s.helpers.Go(func() {
			err := s.runAgent(a, p)
			close(a.done)
			s.loseNode(p.Host, err)
		})
	}
	return s.agents[p.Host]
}

func (a *agent) send(m node.Message) {
	select {
	case a.outbox <- m:
	case <-a.done:
	}
}

// agentCommand reaches another node as its job's launcher did: through Slurm, or else through ssh.
func agentCommand(ctx context.Context, p node.Process) (*exec.Cmd, error) {
	words, err := node.Words(node.Agent)
	switch {
	case err != nil:
		return nil, err
	case p.Host == ranks.Hostname():
		return exec.CommandContext(ctx, words[0], words[1:]...), nil
	case p.Job != "":
		return ranks.NodeCommand(ctx, p.Job, p.Host, words...), nil
	}
	words[0] = remote.Quote(words[0]) // A shell reads it there.
	return exec.CommandContext(ctx, "ssh", "-T", "-x", "-o", "BatchMode=yes", "--", p.Host, strings.Join(words, " ")), nil
}

// runAgent returns when the agent has ended, with what it or its launcher had to say.
func (s *session) runAgent(a *agent, p node.Process) error {
	// The agent ends by itself at the end of its input. This is only for one that cannot be reached.
	const timeout = 35 * time.Second
	ctx, kill := context.WithCancel(context.Background())
	defer kill()
	cmd, err := agentCommand(ctx, p)
	if err != nil {
		return err
	}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	node.Detach(cmd)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	context.AfterFunc(s.ctx, func() {
		_ = in.Close()
		time.AfterFunc(timeout, kill)
	})
	go a.write(json.NewEncoder(in))
	s.readAgent(out)
	_ = cmd.Wait() // Its words say more than its status.
	return fmt.Errorf("%.500s", cmp.Or(strings.TrimSpace(stderr.String()), cmd.ProcessState.String()))
}

func (a *agent) write(to *json.Encoder) {
	for {
		select {
		case m := <-a.outbox:
			_ = to.Encode(m) // The reader notices when the agent has gone.
		case <-a.done:
			return
		}
	}
}

func (s *session) readAgent(out io.Reader) {
	for lines := bufio.NewReader(out); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		var m node.Message
		if json.Unmarshal(line, &m) != nil { // A login script or a task's prolog has printed it.
			continue
		}
		s.mu.Lock()
		r := s.ranks[m.Rank]
		s.mu.Unlock()
		switch {
		case r == nil:
		case m.Kind == node.Said:
			r.gdb.Receive(string(m.Data))
		case m.Kind == node.Output:
			s.change(func() { s.output.write(m.Rank, m.Data) })
		case m.Kind == node.Ended:
			r.lose(string(m.Data))
		}
	}
}

// loseNode ends the ranks of an agent that has gone.
func (s *session) loseNode(host string, cause error) {
	for _, r := range s.allRanks() {
		if r.process.Host == host {
			r.lose(fmt.Sprintf("the debugger on %s has ended: %v", host, cause))
		}
	}
}

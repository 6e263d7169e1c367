package inspect

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prvlens/prvlens/internal/app/live/ranks"
)

// AgentCommand is the command of prvlens that calls [ServeAgent].
const AgentCommand = "stacks-agent"

const (
	// firstReplyTimeout is how long the first node may take to answer, and laterReplyTimeout how much longer
	// the others may. A node that has stopped answering may be just why the job hangs.
	firstReplyTimeout = time.Minute
	laterReplyTimeout = 15 * time.Second
)

// srunAgents are the tasks of one srun, one on each node.
type srunAgents struct {
	allocation *ranks.Allocation
	orders     io.WriteCloser
	number     int // of the last order
	expected   int // replies to the next
	replies    chan reply
	stderr     firstBytes
	cancel     context.CancelFunc
	ended      chan struct{}
}

func startAgents(ctx context.Context, allocation *ranks.Allocation) (*srunAgents, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	a := &srunAgents{allocation: allocation, expected: allocation.Nodes, replies: make(chan reply), cancel: cancel, ended: make(chan struct{})}
	cmd := allocation.AgentCommand(ctx, self, AgentCommand)
	output, outputEnd := io.Pipe()
	cmd.Stdout = outputEnd
	cmd.Stderr = &a.stderr
	a.orders, err = cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		cancel()
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // Its complaints say more than its status.
		_ = outputEnd.Close()
	}()
	go func() {
		defer close(a.ended)
		readReplies(output, func(r reply) {
			select {
			case a.replies <- r:
			case <-ctx.Done():
			}
		})
	}()
	return a, nil
}

// readReplies joins the lines of each task, which srun has labelled, to its replies.
func readReplies(output io.Reader, deliver func(reply)) {
	partial := map[string][]byte{}
	lines := bufio.NewReader(output)
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		task, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		if len(partial[task]) == 0 && !strings.HasPrefix(text, `{"Number":`) {
			continue // A site's prolog may print too.
		}
		text, isLast := strings.CutSuffix(text, endOfReply)
		partial[task] = append(partial[task], text...)
		if !isLast {
			continue
		}
		var r reply
		if json.Unmarshal(partial[task], &r) == nil && r.isSound() {
			deliver(r)
		}
		delete(partial, task)
	}
}

// isSound reports whether a reply can be used without further checks.
func (r reply) isSound() bool {
	isOutside := func(position int) bool { return position < 0 || position >= len(r.Stacks) }
	hasBadRank := slices.ContainsFunc(r.Ranks, func(seen rankReply) bool {
		return seen.Problem == "" && len(seen.Threads) == 0 || slices.ContainsFunc(seen.Threads, isOutside)
	})
	return !hasBadRank && !slices.ContainsFunc(r.Jobs, func(j ranks.Job) bool { return len(j.Ranks) == 0 })
}

func (a *srunAgents) ask(ctx context.Context, o order) (replies []reply, _ error) {
	a.number++
	o.Number = a.number
	_ = json.NewEncoder(a.orders).Encode(o) // If srun has ended, that shows below.
	deadline := time.NewTimer(firstReplyTimeout)
	defer deadline.Stop()
	for isWaiting := true; isWaiting && len(replies) < a.expected; {
		select {
		case r := <-a.replies:
			if r.Number == o.Number {
				replies = append(replies, r)
				deadline.Reset(laterReplyTimeout)
			}
		case <-deadline.C:
			isWaiting = false
		case <-a.ended:
			isWaiting = false
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if len(replies) == 0 {
		return nil, a.silence()
	}
	a.expected = len(replies)
	slices.SortFunc(replies, func(a, b reply) int { return strings.Compare(a.Host, b.Host) })
	return replies, nil
}

func (a *srunAgents) silence() error {
	stderr := a.stderr.String()
	switch {
	case stderr == "":
		return fmt.Errorf("no node of job %s has answered", a.allocation.Job)
	case strings.Contains(stderr, "execve()"):
		return fmt.Errorf("prvlens cannot start on the nodes of job %s; it must be at a path that they share. srun says:\n%s", a.allocation.Job, stderr)
	}
	return fmt.Errorf("no node of job %s has answered. srun says:\n%s", a.allocation.Job, stderr)
}

// close ends the agents' input, on which they end. Any that does not is then cancelled.
func (a *srunAgents) close() {
	const timeout = 3 * time.Second
	_ = a.orders.Close() // srun may have ended.
	select {
	case <-a.ended:
	case <-time.After(timeout):
	}
	a.cancel()
	<-a.ended
}

// firstBytes keeps the beginning of what is written to it.
type firstBytes struct {
	mu   sync.Mutex
	kept []byte
}

func (b *firstBytes) Write(data []byte) (int, error) {
	const maxKept = 1000
	b.mu.Lock()
	defer b.mu.Unlock()
	b.kept = append(b.kept, data[:min(len(data), maxKept-len(b.kept))]...)
	return len(data), nil
}

func (b *firstBytes) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.TrimSpace(string(b.kept))
}

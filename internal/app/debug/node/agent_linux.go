package node

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/prvlens/prvlens/internal/app/live/ranks"
)

// An agent runs the gdbs of one node.
type agent struct {
	ctx context.Context // ends with the session

	mu  sync.Mutex
	out *json.Encoder
}

// serve is the agent. It returns once the session has ended and every gdb has gone.
func serve(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a := &agent{ctx: ctx, out: json.NewEncoder(passOn(os.Stdout))}
	messages := make(chan Message)
	go func() {
		defer cancel()
		for in := json.NewDecoder(os.Stdin); ; {
			var m Message
			if in.Decode(&m) != nil {
				return
			}
			messages <- m
		}
	}()

	var running sync.WaitGroup
	defer running.Wait()
	targets := map[int]*target{}
	for {
		select {
		case <-ctx.Done():
			return
		case m := <-messages:
			if m.Kind == Start {
				t := &target{agent: a, Process: m.Process, orders: make(chan Message, maxOrders)}
				targets[m.Rank] = t
				running.Go(t.run)
			} else if t := targets[m.Rank]; t != nil {
				t.order(m)
			}
		}
	}
}

// send writes nothing once the session has ended. srun would take the broken pipe
// for a reason to kill the gdbs, before they have taken their breakpoints out.
func (a *agent) send(kind Kind, rank int, data []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ctx.Err() == nil {
		_ = a.out.Encode(Message{Kind: kind, Rank: rank, Data: data})
	}
}

// A target is a rank with its gdb.
type target struct {
	Process
	agent  *agent
	orders chan Message

	process  *os.Process
	terminal *os.File // nil unless the rank was held
}

// maxOrders is far more than a session sends to a gdb that still answers.
const maxOrders = 1024

// order never waits, so that a stuck gdb holds up no other rank.
func (t *target) order(m Message) {
	select {
	case t.orders <- m:
	default:
	}
}

func (t *target) run() {
	var reason []byte
	if err := t.debug(); err != nil {
		reason = []byte(err.Error())
	}
	t.agent.send(Ended, t.Rank, reason)
}

// debug runs gdb until the rank or the session ends.
func (t *target) debug() (err error) {
	name := cmp.Or(os.Getenv("PRVLENS_GDB"), "gdb")
	path, err := exec.LookPath(name)
	if err != nil {
		return fmt.Errorf("%s was not found on %s; install it, load its module, or set PRVLENS_GDB to its path", name, ranks.Hostname())
	}
	t.process, err = os.FindProcess(t.PID) // This handle cannot come to mean another process.
	if err != nil {
		return err
	}
	if t.Socket != "" {
		t.terminal, err = greetHeld(t.Process)
		if err != nil {
			return err
		}
		drained := make(chan struct{})
		go t.passOutput(drained)
		defer func() { // A child of the rank may keep the terminal open for ever.
			_ = t.terminal.SetReadDeadline(time.Now().Add(time.Second / 2))
			<-drained
		}()
	}

	gdb := exec.Command(path, "--interpreter=mi3", "-nx", "-q")
	gdb.Env = append(os.Environ(), "DEBUGINFOD_URLS=", "LC_MESSAGES=C")
	var stderr strings.Builder
	gdb.Stderr = &stderr
	gdb.WaitDelay = time.Second
	Detach(gdb)
	in, inErr := gdb.StdinPipe()
	out, outErr := gdb.StdoutPipe()
	if err := cmp.Or(inErr, outErr, gdb.Start()); err != nil {
		return err
	}
	ended := make(chan struct{})
	go func() {
		t.passLines(out)
		err = gdb.Wait()
		close(ended)
	}()
	go t.obey(gdb.Process, in, ended)
	t.awaitEnd(ended)
	isOurs := t.terminal != nil
	if isOurs { // The job must not run on once gdb lets go.
		_ = t.process.Kill()
	}
	// A dead rank needs no cleaning up, and gdb crashes if it detaches from one that died while it ran.
	isGDBKilled := (isOurs || t.isDead()) && !hasEnded(ended)
	if isGDBKilled {
		_ = gdb.Process.Kill()
	}
	quit(gdb.Process, in, ended)
	if err != nil && !isGDBKilled {
		return errors.New(strings.TrimSpace(fmt.Sprintf("gdb has failed (%v) %.300s", err, stderr.String())))
	}
	return nil
}

func (t *target) obey(gdb *os.Process, in io.Writer, ended <-chan struct{}) {
	for {
		select {
		case <-ended:
			return
		case m := <-t.orders:
			// A failure means that gdb or the rank has ended, which the session hears anyway.
			switch m.Kind {
			case Input:
				_, _ = in.Write(m.Data)
			case Interrupt:
				_ = gdb.Signal(os.Interrupt)
			case Release:
				_, _ = t.terminal.WriteString("\n")
			case Pause:
				_ = t.process.Signal(syscall.SIGWINCH)
			}
		}
	}
}

// awaitEnd waits for the end of gdb, the session or the rank. gdb does not notice when
// a stopped rank is killed, and until gdb lets go, the launcher cannot notice either.
func (t *target) awaitEnd(gdbEnded <-chan struct{}) {
	tick := time.NewTicker(time.Second / 2)
	defer tick.Stop()
	wasDead := false
	for {
		select {
		case <-gdbEnded:
			return
		case <-t.agent.ctx.Done():
			return
		case <-tick.C:
		}
		isDead := t.isDead()
		if isDead && wasDead { // gdb has had its time to tell how the rank ended.
			return
		}
		wasDead = isDead
	}
}

func (t *target) isDead() bool {
	state, _ := stateOf(t.PID)
	return state == "Z" || state == ""
}

func hasEnded(ended <-chan struct{}) bool {
	select {
	case <-ended:
		return true
	default:
		return false
	}
}

// quit ends gdb. At the end of its input, it takes its breakpoints out and detaches. It is
// killed only as a last resort, since a breakpoint that stays behind would end the job.
func quit(gdb *os.Process, in io.Closer, ended <-chan struct{}) {
	_ = in.Close()
	defer time.AfterFunc(timeToStop, func() { _ = gdb.Signal(syscall.SIGTERM) }).Stop()
	defer time.AfterFunc(10*timeToStop, func() { _ = gdb.Kill() }).Stop()
	<-ended
}

func (t *target) passLines(gdb io.Reader) {
	for lines := bufio.NewReader(gdb); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		if !strings.HasPrefix(string(line), "(gdb)") {
			t.agent.send(Said, t.Rank, line)
		}
	}
}

func (t *target) passOutput(drained chan<- struct{}) {
	defer close(drained)
	defer t.terminal.Close()
	data := make([]byte, 32<<10)
	for {
		n, err := t.terminal.Read(data)
		if err != nil {
			return
		}
		t.agent.send(Output, t.Rank, data[:n])
	}
}

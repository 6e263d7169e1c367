// Package crew keeps the engines that work for this one, and deals jobs out to them.
//
// Each worker is an ordinary engine in a job step of its own, and is reached through
// the standard streams of its srun. It holds nothing that the index does not, so any
// worker can do any job.
package crew

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prvlens/prvlens/internal/app/remote"
)

// A Condition says whether a worker can take a job.
type Condition string

// These are the conditions.
const (
	Starting Condition = "starting"
	Idle     Condition = "idle"
	Busy     Condition = "busy"
	Stalled  Condition = "stalled" // another has done its job for it, and it has not answered since
	Lost     Condition = "lost"
)

// A State is what a user sees of a worker.
type State struct {
	Node      string
	Cores     int
	Condition Condition
	Jobs      int    // that it has completed
	Problem   string // why it is lost, or else why its last job failed
}

// CanWork reports whether the worker is given jobs.
func (s State) CanWork() bool { return s.Condition != Lost && s.Condition != Stalled }

// Name names the worker at a position.
func (s State) Name(position int) string {
	if s.Node == "" {
		return fmt.Sprint("worker ", position+1)
	}
	return fmt.Sprintf("worker %d on %s", position+1, s.Node)
}

// Trouble returns what a user should know of the worker, to follow its name, or "".
func (s State) Trouble() string {
	switch {
	case s.Condition == Lost:
		return "is lost, and its work goes elsewhere: " + s.Problem
	case s.Condition == Stalled:
		return "is slow or has stalled, and its work goes elsewhere"
	case s.Problem != "":
		return "has left some work to the engine: " + s.Problem
	}
	return ""
}

// A Greeting is what a worker says of itself.
type Greeting struct {
	Node  string
	Cores int
}

// A Recruiter starts workers.
type Recruiter struct {
	Dial func(ctx context.Context, number int) (*remote.Link, error)
	// Greet fails if the worker cannot work for this engine.
	Greet func(context.Context, *remote.Link) (Greeting, error)
}

// A Crew is some workers. It is safe for concurrent use.
type Crew struct {
	recruiter Recruiter
	workers   []*worker
	ctx       context.Context // ends when the crew is dismissed
	dismiss   context.CancelFunc
}

type worker struct {
	ready chan struct{} // closed once link is set, or the worker is lost
	link  *remote.Link

	mu      sync.Mutex
	state   State
	running int // jobs
}

// startPatience is how long a worker may take to start. Its job has its nodes already, so no queue is in the way.
const startPatience = time.Minute

// Start starts some workers, and returns at once.
func Start(count int, r Recruiter) *Crew {
	c := &Crew{recruiter: r}
	c.ctx, c.dismiss = context.WithCancel(context.Background())
	for number := range count {
		w := &worker{ready: make(chan struct{}), state: State{Condition: Starting}}
		c.workers = append(c.workers, w)
		go c.recruit(w, number)
	}
	return c
}

func (c *Crew) recruit(w *worker, number int) {
	defer close(w.ready)
	ctx, cancel := context.WithTimeout(c.ctx, startPatience)
	defer cancel()
	var greeting Greeting
	link, err := c.recruiter.Dial(ctx, number)
	if err == nil {
		greeting, err = c.recruiter.Greet(ctx, link)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("it did not start within a minute")
	}
	if err != nil {
		w.lose(err)
		if link != nil {
			link.Close()
		}
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.link = link
	w.state = State{Node: greeting.Node, Cores: greeting.Cores, Condition: Idle}
}

// Close ends all workers and their job steps.
func (c *Crew) Close() {
	c.dismiss()
	var closing sync.WaitGroup
	for _, w := range c.workers {
		closing.Go(func() {
			<-w.ready
			if w.link != nil {
				w.link.Close()
			}
		})
	}
	closing.Wait()
}

// States returns those of all workers.
func (c *Crew) States() []State {
	states := make([]State, len(c.workers))
	for i, w := range c.workers {
		states[i] = w.look()
	}
	return states
}

// Watch calls show whenever the states have changed, until ctx ends.
func (c *Crew) Watch(ctx context.Context, show func([]State)) {
	const interval = 200 * time.Millisecond
	var shown []State
	for {
		if states := c.States(); !slices.Equal(states, shown) {
			shown = states
			show(states)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
	}
}

// Size returns the number of workers that can take a job.
func (c *Crew) Size() int { return len(c.able()) }

func (c *Crew) able() []*worker {
	return slices.DeleteFunc(slices.Clone(c.workers), func(w *worker) bool { return !w.look().CanWork() })
}

// setAside gives a worker no jobs until it answers again.
func (c *Crew) setAside(w *worker) {
	w.change(func(s *State) { s.Condition = Stalled })
	go func() {
		<-w.ready
		if w.link == nil {
			return
		}
		if _, err := c.recruiter.Greet(c.ctx, w.link); err != nil {
			w.lose(err)
			return
		}
		w.change(func(s *State) { s.Condition = Idle })
	}()
}

// change changes the state of a worker that is not lost.
func (w *worker) change(change func(*State)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.state.Condition != Lost {
		change(&w.state)
	}
}

func (w *worker) lose(cause error) {
	w.change(func(s *State) {
		s.Condition = Lost
		s.Problem = problemOf(cause)
	})
}

// problemOf returns the text of an error without the name of the worker, or the command line of its srun.
func problemOf(err error) string {
	if failure, ok := errors.AsType[*remote.Error](err); ok {
		text, _, _ := strings.Cut(failure.Text, "\nprvlens: srun ")
		return text
	}
	return err.Error()
}

func (w *worker) look() State {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.link != nil && w.state.Condition != Lost && !w.link.IsUp() {
		w.state.Condition = Lost
		w.state.Problem = "the connection was lost"
	}
	state := w.state
	if state.Condition == Idle && w.running > 0 {
		state.Condition = Busy
	}
	return state
}

var errLost = errors.New("the worker is lost")

// do waits until the worker has started, and calls a job with its link.
func (w *worker) do(ctx context.Context, job func(*remote.Link) ([]byte, error)) ([]byte, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-w.ready:
	}
	if w.link == nil {
		return nil, errLost
	}
	w.change(func(*State) { w.running++ })
	defer w.change(func(*State) { w.running-- })
	result, err := job(w.link)
	switch {
	case err == nil:
		w.change(func(s *State) { s.Jobs++ })
		return result, nil
	case !w.link.IsUp():
		w.lose(err)
		return nil, errLost
	case ctx.Err() == nil:
		w.change(func(s *State) { s.Problem = problemOf(err) })
	}
	return nil, err
}

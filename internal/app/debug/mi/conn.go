package mi

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
)

// A Conn is the dialogue with one gdb. It is safe for concurrent use.
type Conn struct {
	send   func(lines string)
	notify func(Record)
	closed chan struct{}
	close  func()

	mu        sync.Mutex
	lastToken int
	waiting   map[int]chan Record
}

// ErrClosed is the error of a command to a gdb that has ended.
var ErrClosed = errors.New("gdb has ended")

// NewConn returns a dialogue that writes through send. Every record that answers
// no command goes to notify, which must not wait for gdb.
func NewConn(send func(lines string), notify func(Record)) *Conn {
	c := &Conn{send: send, notify: notify, closed: make(chan struct{}), waiting: map[int]chan Record{}}
	c.close = sync.OnceFunc(func() { close(c.closed) })
	return c
}

// Receive takes a line of gdb's output.
func (c *Conn) Receive(line string) {
	record, err := Parse(line)
	if err != nil { // It is the prompt, or what a script of gdb has printed.
		return
	}
	c.mu.Lock()
	answer, isAwaited := c.waiting[record.Token]
	isAwaited = isAwaited && record.Kind == Result
	if isAwaited {
		delete(c.waiting, record.Token)
	}
	c.mu.Unlock()
	if isAwaited {
		answer <- record
	} else {
		c.notify(record)
	}
}

// Close fails all commands, now and later.
func (c *Conn) Close() { c.close() }

// Closed is closed by [Conn.Close].
func (c *Conn) Closed() <-chan struct{} { return c.closed }

// Err returns gdb's message if a result is an error.
func (r Record) Err() error {
	if r.Class != "error" {
		return nil
	}
	return errors.New(r.String("msg"))
}

// Ask sends a command, and returns its result or gdb's objection.
func (c *Conn) Ask(ctx context.Context, command string) (Record, error) {
	results, err := c.AskAll(ctx, command)
	if err != nil {
		return Record{}, err
	}
	return results[0], results[0].Err()
}

// AskAll sends commands at once, so that no others come between them and they
// take one round trip. Any of the results may be an error.
func (c *Conn) AskAll(ctx context.Context, commands ...string) ([]Record, error) {
	var lines strings.Builder
	var answers []chan Record
	c.mu.Lock()
	for _, command := range commands {
		answer := make(chan Record, 1)
		answers = append(answers, answer)
		c.lastToken++
		c.waiting[c.lastToken] = answer
		fmt.Fprintf(&lines, "%d%s\n", c.lastToken, command)
	}
	c.mu.Unlock()
	c.send(lines.String())

	var results []Record
	for _, answer := range answers {
		select {
		case result := <-answer:
			results = append(results, result)
		case <-c.closed:
			return nil, ErrClosed
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return results, nil
}

// CLI returns the command that runs a line of gdb's ordinary language.
func CLI(line string) string { return "-interpreter-exec console " + Quote(line) }

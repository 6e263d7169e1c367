// Package workers shares the long loops of a computation among other processes.
//
// A loop's body is a closure, which cannot be sent. So a worker gets a [Job]: the
// question of the whole computation, and the name of one loop in it. It runs the same
// code from the top, takes the results of earlier loops from the job, does its share of
// the named loop, and stops. The process that asked joins the shares in their order.
// There is one version of each computation, and it cannot tell who did its loops.
//
// Two rules follow. A computation must come to the same loops in the same order in
// every process, so it may consult no cache on the way. And what a share yields must be
// in its result, which is a plain value.
//
// A share that no worker completes is done by the process that asked. So workers
// only ever save time, and an error in a share comes out as it would without them.
package workers

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/prvlens/prvlens/internal/base/wire"
)

// A Team is some workers that can reach the subject of a computation.
type Team interface {
	// Size returns how many can take a job.
	Size() int
	// Run returns the result of each job, or nil for one that no worker has completed.
	Run(ctx context.Context, jobs []*Job) [][]byte
}

// A Job is one share of one loop of a computation.
type Job struct {
	Computation string
	Question    []byte
	Edition     uint64 // of its subject
	Loop        LoopID
	Share       Share
	// Earlier has the results of the loops before, by share.
	Earlier map[LoopID][][]byte
}

// A LoopID is a loop's name, and the number of times that its computation has come to it before.
type LoopID struct {
	Name  string
	Round int
}

// A Share is the items of a loop from First up to End.
type Share struct{ First, End int }

// Len returns the number of items.
func (s Share) Len() int { return s.End - s.First }

// Divide returns the shares that a loop of n items has with some workers.
func Divide(n, workers int) []Share {
	shares := make([]Share, min(n, workers))
	for i := range shares {
		shares[i] = Share{First: i * n / len(shares), End: (i + 1) * n / len(shares)}
	}
	return shares
}

type teamKey struct{}

// With returns a context whose computations use a team. Nil stands for none.
func With(ctx context.Context, t Team) context.Context { return context.WithValue(ctx, teamKey{}, t) }

func teamOf(ctx context.Context) Team {
	team, _ := ctx.Value(teamKey{}).(Team)
	return team
}

// Count returns the number of workers that a computation would have.
func Count(ctx context.Context) int {
	if team := teamOf(ctx); team != nil {
		return team.Size()
	}
	return 0
}

// A declaration is a computation as a worker sees it.
type declaration struct {
	subject reflect.Type
	run     func(ctx context.Context, subject any, question []byte) error
}

var declarations = map[string]declaration{}

// Declare returns a function that is like compute, but whose calls to [Split] and [Map]
// use the team of their context. The subject is what each process has for itself, such as
// a trace. The question is a plain value. Only package variables may call Declare.
func Declare[S, Q, A any](name string, compute func(S, context.Context, Q) (A, error)) func(S, context.Context, Q) (A, error) {
	if _, taken := declarations[name]; taken {
		panic("two computations are named " + name)
	}
	run := func(ctx context.Context, subject any, question []byte) error {
		q, err := wire.Decode[Q](question)
		if err == nil {
			_, err = compute(subject.(S), ctx, q)
		}
		return err
	}
	declarations[name] = declaration{subject: reflect.TypeFor[S](), run: run}
	return func(subject S, ctx context.Context, q Q) (none A, _ error) {
		team := teamOf(ctx)
		if team == nil {
			return compute(subject, withRun(ctx, nil), q)
		}
		question, err := wire.Encode(q)
		if err != nil {
			return none, err
		}
		return compute(subject, withRun(ctx, newRun(team, Job{Computation: name, Question: question, Edition: editionOf(subject)})), q)
	}
}

// editionOf tells apart subjects that are made from the same trace, and yet number their parts differently.
func editionOf(subject any) uint64 {
	if s, ok := subject.(interface{ Edition() uint64 }); ok {
		return s.Edition()
	}
	return 0
}

// Subject returns the type of what a job is about, or nil if this program has no such computation.
func (j *Job) Subject() reflect.Type { return declarations[j.Computation].subject }

// errDone ends the computation of a worker that has done its share.
var errDone = errors.New("the share is done")

// Do does a job as a worker, and returns the result of its share.
func (j *Job) Do(ctx context.Context, subject any) ([]byte, error) {
	if editionOf(subject) != j.Edition {
		return nil, fmt.Errorf("the worker has another edition of what %s is about", j.Computation)
	}
	r := newRun(nil, *j)
	err := declarations[j.Computation].run(withRun(ctx, r), subject, j.Question)
	switch {
	case r.result != nil:
		return r.result, nil
	case err != nil:
		return nil, err
	}
	return nil, fmt.Errorf("%s did not come to its loop %s", j.Computation, j.Loop.Name)
}

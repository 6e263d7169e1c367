package debug

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/app/debug/mi"
)

// ParseBreakpoint reads FILE:LINE, FUNCTION, or a LINE of some file, with "if CONDITION" after it or not.
func ParseBreakpoint(text, currentFile string) (b Breakpoint, _ error) {
	place, condition, _ := strings.Cut(text, " if ")
	place = strings.TrimSpace(place)
	b.Condition = strings.TrimSpace(condition)
	colon := strings.LastIndex(place, ":")
	line, err := strconv.Atoi(place[colon+1:])
	if err != nil {
		b.Function = place
	} else {
		b.File = cmp.Or(place[:max(0, colon)], currentFile)
		b.Line = line
	}
	if b.Function == "" && (b.File == "" || b.Line < 1) {
		return b, errors.New("a breakpoint needs FILE:LINE or a function")
	}
	return b, nil
}

func (b Breakpoint) location() string {
	if b.Line > 0 {
		return fmt.Sprintf("--source %s --line %d", mi.Quote(b.File), b.Line)
	}
	return "--function " + mi.Quote(b.Function)
}

func (b Breakpoint) command() string {
	if b.Condition == "" {
		return "-break-insert " + b.location()
	}
	return "-break-insert -c " + mi.Quote(b.Condition) + " " + b.location()
}

func (r *rank) insert(b Breakpoint) (mi.Record, error) {
	result, err := r.ask(b.command())
	if !isSyntaxError(result) {
		return result, err
	}
	place, locateErr := r.locate(b.location())
	if locateErr != nil {
		return result, err
	}
	b.Condition = r.qualify(r.session.ctx, b.Condition, place.String("func"))
	return r.ask(b.command())
}

// locate returns the function and the line of a location. gdb's machine interface tells those only of a breakpoint.
func (r *rank) locate(location string) (mi.Value, error) {
	probe, err := r.ask("-break-insert -d " + location)
	if err == nil {
		_, err = r.ask("-break-delete " + probe.Get("bkpt").String("number"))
	}
	return placeOf(probe.Get("bkpt")), err
}

// placeOf returns the part of gdb's breakpoint that has its line. One in a template or an inlined function has several.
func placeOf(breakpoint mi.Value) mi.Value {
	if places := breakpoint.Get("locations").Items; len(places) > 0 {
		return places[0]
	}
	return breakpoint
}

// Break implements [Session]. It is enough that one rank takes the breakpoint, since ranks may run different programs.
func (s *session) Break(ctx context.Context, b Breakpoint) (Breakpoint, error) {
	s.editing.Lock()
	defer s.editing.Unlock()
	s.mu.Lock()
	err := cmp.Or(s.checkReady(), CheckReadOnly(b.Condition))
	s.mu.Unlock()
	if err != nil {
		return b, err
	}
	targets := slices.DeleteFunc(s.allRanks(), func(r *rank) bool { return b.Ranks != nil && !r.isAmong(b.Ranks) })
	type answer struct {
		breakpoint mi.Value
		err        error
	}
	// Once gdb has the command, its answer must be heard, or the breakpoint could never be deleted.
	answers := inParallel(targets, func(r *rank) answer {
		result, err := r.insert(b)
		return answer{result.Get("bkpt"), err}
	})
	taken := slices.IndexFunc(answers, func(a answer) bool { return a.err == nil })
	switch {
	case len(answers) == 0:
		return b, errors.New("none of those ranks is debugged")
	case taken < 0:
		return b, answers[0].err
	}
	if place := placeOf(answers[taken].breakpoint); place.Int("line") > 0 {
		b.File = path.Clean(place.String("fullname"))
		b.Line = place.Int("line")
	}

	if b.ID != 0 {
		s.remove(ctx, b.ID)
	}
	s.change(func() {
		if b.ID == 0 {
			s.lastID++
			b.ID = s.lastID
		}
		for i, r := range targets {
			if answers[i].err == nil {
				r.breakpoints[b.ID] = answers[i].breakpoint.String("number")
			}
		}
		s.state.Breakpoints = append(slices.Clone(s.state.Breakpoints), b)
		slices.SortFunc(s.state.Breakpoints, func(a, b Breakpoint) int { return a.ID - b.ID })
	})
	return b, nil
}

// Delete implements [Session].
func (s *session) Delete(ctx context.Context, id int) error {
	s.editing.Lock()
	defer s.editing.Unlock()
	if !s.remove(ctx, id) {
		return fmt.Errorf("there is no breakpoint %d", id)
	}
	return nil
}

func (s *session) remove(ctx context.Context, id int) (found bool) {
	inParallel(s.allRanks(), func(r *rank) error {
		s.mu.Lock()
		number := r.breakpoints[id]
		s.mu.Unlock()
		if number == "" {
			return nil
		}
		_, err := r.gdb.Ask(ctx, "-break-delete "+number)
		return err // Only a gdb that has ended refuses.
	})
	s.change(func() {
		kept := slices.DeleteFunc(slices.Clone(s.state.Breakpoints), func(b Breakpoint) bool { return b.ID == id })
		found = len(kept) < len(s.state.Breakpoints)
		s.state.Breakpoints = kept
	})
	return found
}

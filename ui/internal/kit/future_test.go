package kit

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
)

// queueApp is an app whose fyne.Do only queues, so that the test's goroutine is the UI goroutine.
type queueApp struct {
	fyne.App
	driver queueDriver
}

func (a queueApp) Driver() fyne.Driver { return a.driver }

type queueDriver struct {
	fyne.Driver
	calls chan func()
}

func (d queueDriver) DoFromGoroutine(f func(), _ bool) { d.calls <- f }

// A futureRig has a future that gives the length of a word, after a delay on synctest's clock.
// It ignores cancellation, as a careless computation would.
type futureRig struct {
	Future[string, int]
	t     *testing.T
	calls chan func()
	delay time.Duration

	started  chan string // the questions whose computation began
	canceled chan string // those whose context had ended when they finished
	answered []string    // the questions for which Done was called
}

var errEmptyWord = errors.New("empty word")

func withFuture(t *testing.T, delay time.Duration, body func(*testing.T, *futureRig)) {
	app := test.NewTempApp(t)
	synctest.Test(t, func(t *testing.T) {
		const room = 16
		r := &futureRig{t: t, delay: delay, calls: make(chan func(), room), started: make(chan string, room), canceled: make(chan string, room)}
		fyne.SetCurrentApp(queueApp{app, queueDriver{app.Driver(), r.calls}})
		r.Compute = r.length
		r.Done = func() { r.answered = append(r.answered, r.Question) }
		body(t, r)
	})
}

func (r *futureRig) length(ctx context.Context, word string) (int, error) {
	r.started <- word
	time.Sleep(r.delay)
	if ctx.Err() != nil {
		r.canceled <- word
	}
	switch word {
	case "":
		return 0, errEmptyWord
	case "panic":
		panic("out of range")
	}
	return len(word), nil
}

// ask asks a question, and lets its computation begin.
func (r *futureRig) ask(word string) {
	r.Ask(word)
	synctest.Wait()
}

// settle lets every computation end, and runs what each hands to the UI goroutine.
func (r *futureRig) settle() {
	for {
		select {
		case call := <-r.calls:
			call()
		case <-time.After(time.Hour):
			return
		}
	}
}

func (r *futureRig) expect(what string, got []string, want ...string) {
	r.t.Helper()
	if !slices.Equal(got, want) {
		r.t.Errorf("%s %q, want %q", what, got, want)
	}
}

func drain(words chan string) (all []string) {
	for len(words) > 0 {
		all = append(all, <-words)
	}
	return all
}

func TestFutureComputesAQuestionOnce(t *testing.T) {
	withFuture(t, time.Second, func(t *testing.T, r *futureRig) {
		r.ask("abc")
		r.ask("abc")
		if !r.Busy() || r.Ready {
			t.Errorf("before the answer, Busy is %t and Ready is %t", r.Busy(), r.Ready)
		}
		r.settle()
		r.ask("abc")
		if r.Busy() || !r.Ready || r.Answer != 3 || r.Err != nil {
			t.Errorf("Busy is %t, Ready is %t, and the answer is %d, %v", r.Busy(), r.Ready, r.Answer, r.Err)
		}
		r.expect("started", drain(r.started), "abc")
		r.expect("answered", r.answered, "abc")
	})
}

func TestFutureDropsASupersededQuestion(t *testing.T) {
	withFuture(t, time.Second, func(t *testing.T, r *futureRig) {
		r.ask("a")
		r.settle()
		r.ask("bb")
		r.ask("ccc")
		if r.Answer != 1 || !r.Slow() {
			t.Errorf("meanwhile the answer is %d and Slow is %t, want the old answer and true", r.Answer, r.Slow())
		}
		r.settle()
		r.expect("canceled", drain(r.canceled), "bb")
		r.expect("answered", r.answered, "a", "ccc")
		if r.Answer != 3 {
			t.Errorf("the answer is %d, want 3", r.Answer)
		}
	})
}

func TestFutureLetsAQuickComputationFinish(t *testing.T) {
	withFuture(t, quick/3, func(_ *testing.T, r *futureRig) {
		r.ask("a")
		r.settle()
		r.ask("bb")
		r.ask("skipped")
		r.ask("ccc")
		r.settle()
		r.expect("canceled", drain(r.canceled))
		r.expect("answered", r.answered, "a", "bb", "ccc")
	})
}

func TestFutureKeep(t *testing.T) {
	withFuture(t, time.Second, func(_ *testing.T, r *futureRig) {
		r.Keep = func(running, next string) bool { return strings.HasPrefix(next, running) }
		r.ask("x")
		r.ask("a")
		r.ask("ab")
		r.settle()
		r.expect("canceled", drain(r.canceled), "x")
		r.expect("answered", r.answered, "a", "ab")
	})
}

func TestFutureRestsOnlyAfterASlowAnswer(t *testing.T) {
	withFuture(t, time.Second, func(_ *testing.T, r *futureRig) {
		r.Rest = time.Minute
		r.ask("a")
		r.expect("started at once", drain(r.started), "a")
		r.settle()
		r.ask("bb")
		time.Sleep(r.Rest / 2)
		r.ask("ccc")
		r.settle()
		r.expect("started after a rest", drain(r.started), "ccc")
	})
}

func TestFutureStop(t *testing.T) {
	withFuture(t, time.Second, func(t *testing.T, r *futureRig) {
		r.ask("a")
		r.settle()
		r.ask("bb")
		r.Stop()
		r.settle()
		r.expect("canceled", drain(r.canceled), "bb")
		if r.Busy() || r.Answer != 1 {
			t.Errorf("after Stop, Busy is %t and the answer is %d, want the old one", r.Busy(), r.Answer)
		}
		r.ask("bb")
		r.settle()
		r.expect("answered", r.answered, "a", "bb")
	})
}

func TestFutureErrors(t *testing.T) {
	withFuture(t, time.Second, func(t *testing.T, r *futureRig) {
		r.ask("")
		r.settle()
		if !r.Ready || !errors.Is(r.Err, errEmptyWord) {
			t.Errorf("after a failure, Ready is %t and the error is %v", r.Ready, r.Err)
		}
		r.ask("panic")
		r.settle()
		if r.Err == nil || !strings.Contains(r.Err.Error(), "out of range") {
			t.Errorf("a panic gives the error %v", r.Err)
		}
		r.ask("ok")
		r.settle()
		if r.Err != nil || r.Answer != 2 {
			t.Errorf("the next answer is %d, %v", r.Answer, r.Err)
		}
		r.expect("answered", r.answered, "", "panic", "ok")
	})
}

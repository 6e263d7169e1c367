package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/prvlens/prvlens/internal/app/engine"
)

// A progressBar shows on a terminal how far a trace has loaded, and then how far its questions are.
// A bar that cannot be drawn is no reason to stop, so it drops its errors.
type progressBar struct {
	out     io.Writer
	name    string
	started time.Time

	mu       sync.Mutex
	title    string
	bar      *progressbar.ProgressBar // nil while none is drawn
	troubles map[string]bool          // those of the workers that have been told
	isMuted  bool                     // results have begun to come to the terminal
}

func newProgressBar(out io.Writer, name string) *progressBar {
	return &progressBar{out: out, name: name, started: time.Now(), troubles: map[string]bool{}, isMuted: !isTerminal(out)}
}

func (p *progressBar) show(s engine.Status) {
	const (
		delay = 200 * time.Millisecond
		steps = 1000
	)
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.isMuted:
	case s.Loading() && s.Total > 0 && time.Since(p.started) > delay:
		p.draw(p.name, s.Done, s.Total, progressbar.OptionShowBytes(true))
	case s.Work.What != "":
		p.draw(s.Work.What, int64(s.Work.Done*(steps-1)), steps, progressbar.OptionSetPredictTime(false))
	default:
		p.erase()
	}
	if s.Notice != "" {
		p.note(s.Notice)
	}
	p.tellTroubles(s.Workers)
}

// tellTroubles tells of each once, and of only a few. They cost time, and change no answer.
func (p *progressBar) tellTroubles(workers []engine.Worker) {
	const maxTold = 3
	for i, w := range workers {
		text := w.Name(i) + " " + w.Trouble()
		if w.Trouble() == "" || p.troubles[text] {
			continue
		}
		p.troubles[text] = true
		switch {
		case len(p.troubles) <= maxTold:
			p.note(text)
		case len(p.troubles) == maxTold+1:
			p.note("more workers have trouble")
		}
	}
}

func (p *progressBar) note(text string) {
	p.erase()
	_, _ = fmt.Fprintln(p.out, "note:", harmless(text))
}

func (p *progressBar) draw(title string, done, total int64, option progressbar.Option) {
	if p.bar == nil || title != p.title {
		p.erase()
		p.title = title
		p.bar = progressbar.NewOptions64(total, option,
			progressbar.OptionSetWriter(p.out),
			progressbar.OptionSetDescription(title),
			progressbar.OptionThrottle(60*time.Millisecond),
			progressbar.OptionClearOnFinish(),
		)
	}
	_ = p.bar.Set64(done)
}

func (p *progressBar) erase() {
	if p.bar != nil {
		_ = p.bar.Finish()
		p.bar = nil
	}
}

// clear removes the bar for good.
func (p *progressBar) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.isMuted = true
}

// clearing returns a writer for results that keeps the bar from mixing with them.
func (p *progressBar) clearing(out io.Writer) io.Writer {
	if !isTerminal(out) {
		return out
	}
	return clearingWriter{out: out, bar: p}
}

type clearingWriter struct {
	out io.Writer
	bar *progressBar
}

func (w clearingWriter) Write(data []byte) (int, error) {
	w.bar.clear()
	return w.out.Write(data)
}

package chrome

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/prvlens/prvlens/internal/base/prvtext"
	"github.com/prvlens/prvlens/parser/internal/capture"
)

// maxNamedDamages is how many damaged events of a file get a warning of their own.
const maxNamedDamages = 3

var (
	errOpenList = errors.New("the file is cut short after an event")
	errCutEvent = errors.New("the file is cut short within an event")
	errCutGzip  = errors.New("the compressed stream is cut short")
)

// An eventList takes the chunks of a file's list of events in order, and gives their events to a translator.
type eventList struct {
	chunks     *chunks
	translator *translator

	// pending is the start of an event that the chunks so far have not completed.
	pending []byte
	isLost  bool
	// These fields tell where the pending text begins in the file.
	line, offset int64

	damages     []*capture.LineError // the first few
	damageCount int
	// These fields tell of the events that lack a time.
	untimed          int
	firstUntimedLine int64
}

// read returns the text after the list. Otherwise it returns why the list has no end.
func (l *eventList) read(ctx context.Context) (rest io.Reader, _ error) {
	for ctx.Err() == nil {
		next := l.chunks.next()
		text, b := next.text, &next.batch
		if len(l.pending) > 0 || l.isLost {
			l.pending = append(l.pending, text...)
			text = l.pending
			b.parse(text, l.isLost)
		}
		l.take(b, text)
		if b.isClosed {
			return &chunkReader{chunks: l.chunks, rest: text[b.used:], ending: next.ending}, nil
		}
		l.pending = append(l.pending[:0], text[b.used:]...)
		l.isLost = b.isLost
		if len(l.pending) > maxValueBytes {
			l.noteDamage(l.pending, damage{fault: tooLarge})
			l.pass(l.pending)
			l.pending = l.pending[:0]
			l.isLost = true
		}
		if next.ending != nil {
			return nil, l.explainEnding(next.ending)
		}
	}
	return nil, ctx.Err()
}

func (l *eventList) take(b *batch, text []byte) {
	for i := range b.events {
		e := &b.events[i]
		if e.hasTime || !needsTime(e.phase) {
			l.translator.add(e)
			continue
		}
		if l.untimed == 0 {
			l.firstUntimedLine = l.lineAt(text, e.offset)
		}
		l.untimed++
	}
	for _, d := range b.damages {
		l.noteDamage(text, d)
	}
	l.pass(text[:b.used])
}

func (l *eventList) lineAt(text []byte, offset int) int64 {
	return l.line + int64(bytes.Count(text[:offset], []byte("\n")))
}

func (l *eventList) pass(text []byte) {
	l.line = l.lineAt(text, len(text))
	l.offset += int64(len(text))
}

func (l *eventList) noteDamage(text []byte, d damage) {
	l.damageCount++
	if len(l.damages) < maxNamedDamages {
		// Many files are one line, so the byte is given too.
		reason := fmt.Errorf("%s, at byte %d", d.fault.explain(text[d.offset]), l.offset+int64(d.offset)+1)
		l.damages = append(l.damages, &capture.LineError{Line: l.lineAt(text, d.offset), Err: reason})
	}
}

func (l *eventList) explainEnding(ending error) error {
	switch {
	case !isEnd(ending):
		return atLine(l.line, ending)
	case len(l.pending) > 0:
		return atLine(l.line, errCutEvent)
	}
	return atLine(l.line, errOpenList)
}

// isEnd reports whether a reader's error means only that all text has been read.
func isEnd(err error) bool { return err == io.EOF || errors.Is(err, prvtext.ErrTrailingData) }

// atLine adds a line to an error of the content. It leaves an error of the disk as it is.
func atLine(line int64, err error) error {
	if _, ofDisk := errors.AsType[*fs.PathError](err); ofDisk {
		return err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutGzip
	}
	return &capture.LineError{Line: line, Err: err}
}

// report turns the damage of a file into warnings, along with what ended it too early, if
// anything did. Damage is an error only if no event could be read.
func (l *eventList) report(f *capture.File, ending error) error {
	early, isDamage := errors.AsType[*capture.LineError](ending)
	if ending != nil && !isDamage {
		return ending
	}
	if l.translator.events == 0 && f.IsAlone() {
		if len(l.damages) > 0 {
			return l.damages[0]
		}
		if isDamage {
			return early
		}
	}
	for _, d := range l.damages {
		f.Warn(d.Line, "%v; event skipped", d.Err)
	}
	if more := l.damageCount - len(l.damages); more > 0 {
		f.Warn(0, "further damaged events were skipped: %d", more)
	}
	if l.untimed > 0 {
		f.Warn(l.firstUntimedLine, "the event's ts or dur is missing, no number or out of range; events skipped for that: %d", l.untimed)
	}
	if isDamage {
		f.Warn(early.Line, "%v; what comes before is kept", early.Err)
	}
	return nil
}

package attach

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/prvlens/prvlens/internal/app/live/inspect"
	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// paragraphs returns what the Moment panel shows: why the last look has failed, if it has, and the last report.
func (j *Job) paragraphs() (paragraphs []pane.Paragraph) {
	if j.looks.Err != nil {
		paragraphs = append(paragraphs, pane.Paragraph{Text: fmt.Sprint("Cannot look at ", j.Target), Heading: true})
		for line := range strings.Lines(j.looks.Err.Error()) {
			paragraphs = append(paragraphs, pane.Paragraph{Text: strings.TrimSpace(line)})
		}
	}
	if j.report == nil {
		return paragraphs
	}
	summary := j.report.Summary()
	if j.looks.Err != nil {
		summary = "Earlier, " + summary
	}
	paragraphs = append(paragraphs, pane.Paragraph{Text: summary, Heading: true}, pane.Paragraph{Text: j.report.Verdict})
	for _, section := range j.report.Sections() {
		paragraphs = append(paragraphs, pane.Paragraph{Text: section.Title, Heading: true})
		for i, entry := range section.Entries {
			if i > 0 && entry.Who != "" {
				paragraphs = append(paragraphs, pane.Paragraph{Text: " "}) // This line sets the stacks apart.
			}
			paragraphs = append(paragraphs, j.paragraphsOf(entry)...)
		}
	}
	return paragraphs
}

func (j *Job) paragraphsOf(entry inspect.Entry) []pane.Paragraph {
	paragraphs := []pane.Paragraph{j.leadingTo(entry.Frames.Site(), pane.Paragraph{Text: entry.Heading()})}
	for i, call := range entry.Calls() {
		// A blank lead keeps a frame without a line in the column of the others.
		frame := pane.Paragraph{Lead: cmp.Or(call.Place(), " "), Text: call.Name(), Faint: i > 0 && call.Place() == "", Hint: call.Library}
		paragraphs = append(paragraphs, j.leadingTo(call.Frame, frame))
	}
	return paragraphs
}

// leadingTo returns a paragraph on which a click shows the line of a frame, if that has one.
func (j *Job) leadingTo(f stack.Frame, p pane.Paragraph) pane.Paragraph {
	if f.Place() != "" {
		p.Hint = fmt.Sprintf("%s:%d  ·  Click to see this line.", f.File, f.Line)
		p.OnClick = func() { j.Source.show(f.File, f.Line) }
	}
	return p
}

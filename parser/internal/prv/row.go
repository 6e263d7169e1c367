package prv

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/trace"
)

var levelLine = regexp.MustCompile(`^(?i:level)\s+(\S+)\s+(?i:size)\s+(\S+)$`)

// parseRow reads the names of objects, which follow each line LEVEL name SIZE n.
func parseRow(c *companion, objects *trace.Objects) (names [trace.NumLevels][]string) {
	var blocks [trace.NumLevels]nameBlock
	block := new(nameBlock) // This one takes no names.
	var hasText, hasLevel bool
	for line := range c.lines() {
		words := levelLine.FindStringSubmatch(line)
		if words == nil {
			hasText = hasText || line != "" && line[0] != '#'
			block.add(line)
			continue
		}
		hasLevel = true
		level, known := trace.ParseLevel(strings.ToLower(words[1]))
		size, err := strconv.Atoi(words[2])
		if !known || err != nil {
			c.skip(c.Line, "want a level such as THREAD and a number of names; block skipped")
			block = new(nameBlock)
			continue
		}
		blocks[level] = nameBlock{size: min(size, objects.Count(level))}
		block = &blocks[level]
	}
	if hasText && !hasLevel {
		c.warnOfNoSections("LEVEL THREAD SIZE 4")
	}
	for level := range blocks {
		names[level] = blocks[level].names()
	}
	return names
}

// A nameBlock collects the lines that name the objects of one level.
type nameBlock struct {
	size     int
	first    []string // up to size lines
	nonEmpty []string // up to one line too many
}

func (b *nameBlock) add(line string) {
	if len(b.first) < b.size {
		b.first = append(b.first, line)
	}
	if line != "" && len(b.nonEmpty) <= b.size {
		b.nonEmpty = append(b.nonEmpty, line)
	}
}

// names returns the first lines, even if they are empty or look like comments.
// But where just enough lines have text, the empty ones between them are only spacing.
func (b *nameBlock) names() []string {
	if len(b.nonEmpty) == b.size {
		return b.nonEmpty
	}
	return b.first
}

package parser

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/trace"
)

var levelLine = regexp.MustCompile(`^(?i:level)\s+(\S+)\s+(?i:size)\s+(\S+)$`)

// parseRow reads the names of objects: after each line LEVEL name SIZE n, the
// next n lines, even if they are empty or look like comments. But where just n
// lines of a block have text, the empty ones between them are only spacing.
func parseRow(c *companion, objects *trace.Objects) (names [trace.NumLevels][]string) {
	var level trace.Level
	var hasText, hasLevel bool
	var written []string // the block's lines with text, up to one too many
	size := 0
	endBlock := func() {
		if size > 0 && len(written) == size {
			names[level] = written
		}
		written, size = nil, 0
	}
	for line := range c.all() {
		hasText = hasText || line != "" && line[0] != '#'
		if words := levelLine.FindStringSubmatch(line); words != nil {
			endBlock()
			var known bool
			level, known = trace.ParseLevel(strings.ToLower(words[1]))
			n, err := strconv.Atoi(words[2])
			if hasLevel = true; !known || err != nil {
				c.skip("want a level such as THREAD and a number of names; block skipped")
			} else {
				names[level], size = nil, min(n, objects.Count(level))
			}
			continue
		}
		if size > 0 && len(names[level]) < size {
			names[level] = append(names[level], line)
		}
		if line != "" && len(written) <= size {
			written = append(written, line)
		}
	}
	endBlock()
	c.wantSections(hasText, hasLevel, "LEVEL THREAD SIZE 4")
	return names
}

package parser

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/trace"
)

var levelLine = regexp.MustCompile(`^(?i:level)\s+(\S+)\s+(?i:size)\s+(\S+)$`)

// parseRow reads the names of objects: after each line LEVEL name SIZE n, the
// next n lines, even if they are empty or look like comments.
func parseRow(c *companion, objects *trace.Objects) (names [trace.NumLevels][]string) {
	var level trace.Level
	var hasText, hasLevel bool
	left := 0
	for line := range c.all() {
		hasText = hasText || line != "" && line[0] != '#'
		if words := levelLine.FindStringSubmatch(line); words != nil {
			var known bool
			level, known = trace.ParseLevel(strings.ToLower(words[1]))
			size, err := strconv.Atoi(words[2])
			if hasLevel, left = true, 0; !known || err != nil {
				c.skip("want a level such as THREAD and a number of names; block skipped")
			} else {
				names[level], left = nil, min(size, objects.Count(level))
			}
		} else if left > 0 {
			names[level] = append(names[level], line)
			left--
		}
	}
	c.wantSections(hasText, hasLevel, "LEVEL THREAD SIZE 4")
	return names
}

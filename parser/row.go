package parser

import (
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/trace"
)

// parseRow reads the names of objects: after each line LEVEL name SIZE n, the
// next n lines, even if they are empty or look like comments.
func parseRow(lines []string, warn func(line int, reason string)) (names [trace.NumLevels][]string) {
	var level trace.Level
	left := 0
	for i, line := range lines {
		words := strings.Fields(strings.ToLower(line))
		if len(words) == 4 && words[0] == "level" && words[2] == "size" {
			var known bool
			level, known = trace.ParseLevel(words[1])
			size, err := strconv.Atoi(words[3])
			if left = size; !known || err != nil {
				warn(i+1, "want a level such as THREAD and a number of names; block skipped")
				left = 0
			} else {
				names[level] = nil
			}
		} else if left > 0 {
			names[level] = append(names[level], strings.TrimSpace(line))
			left--
		}
	}
	return names
}

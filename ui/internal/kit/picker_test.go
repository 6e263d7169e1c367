package kit

import "testing"

func TestAQueryMayJoinWords(t *testing.T) {
	items := []*Item{{Text: "Paint As: Gradient"}, {Text: "Draw Mode: maximum"}}
	if found := matching(items, "drawmode max"); len(found) != 1 || found[0] != items[1] {
		t.Errorf("found %v, want only the draw mode", found)
	}
}

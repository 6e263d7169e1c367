package calltree

import (
	"cmp"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// find has the user search the call paths, the costliest first, and selects the chosen one.
func (b *Browser) find() {
	calls := b.Trees[profile.Calls]
	tree := b.rows.Question.Profile.Trees[profile.Calls]
	paths := slices.Clone(b.rows.Answer.paths)
	slices.SortStableFunc(paths, func(a, b profile.Summary) int { return cmp.Compare(b.Inclusive, a.Inclusive) })
	var items []*kit.Item
	for _, s := range paths {
		item := &kit.Item{Text: tree[s.Node].Name, Aside: b.Flame.unit.Format(s.Inclusive), Do: func() { calls.selectAlone(s.Node) }}
		if parent := tree[s.Node].Parent; parent >= 0 {
			item.Detail = "in " + tree[parent].Name
		}
		items = append(items, item)
	}
	kit.Pick(b.Trees[profile.Metrics].Canvas(), "Find a call path", items)
}

// Package shortname makes the names of kernels fit to read. Those of C++ templates reach
// thousands of bytes, and often differ only in one word near their middle.
//
// A name becomes its stem, which is the function without result, namespaces, template
// arguments and parameters. To that are added as few of the dropped words as tell it
// from the other names with that stem.
package shortname

import (
	"fmt"
	"slices"
	"strings"
)

// Of returns the short form of each name that has one. Different names get different forms.
// A name may be a mangled symbol, for which demangle gives the text to shorten.
func Of(names []string, demangle func(string) string) map[string]string {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	families := map[string][]*name{}
	all := make([]*name, len(names))
	for i, whole := range names {
		n := parse(demangle(whole))
		all[i] = n
		families[n.stem] = append(families[n.stem], n)
	}
	for _, family := range families {
		tellApart(family)
	}
	namesakes := map[string]int{}
	for _, n := range all {
		namesakes[n.String()]++
	}
	short := map[string]string{}
	numbers := map[string]int{}
	for i, n := range all {
		text := n.String()
		if namesakes[text] > 1 && text != names[i] {
			numbers[text]++
			text = fmt.Sprintf("%s #%d", text, numbers[text])
		}
		if text != names[i] {
			short[names[i]] = text
		}
	}
	return short
}

// A name is a stem with the words that were dropped from it.
type name struct {
	stem  string
	words []string // each once, in their order
	kept  []bool   // by word
	// subject is the position of the word that says what a generic kernel does, or -1.
	subject int
	// isPlain says that the words are the rest of one long identifier, and no arguments.
	isPlain bool
}

func (n *name) String() string {
	var kept []string
	for i, word := range n.words {
		if n.kept[i] {
			kept = append(kept, word)
		}
	}
	switch {
	case n.isPlain:
		return n.stem + "…" + strings.Join(kept, "…")
	case len(kept) == 0:
		return n.stem
	}
	return n.stem + "<" + strings.Join(kept, ", ") + ">"
}

// A number tells apart the names that go beyond these limits.
const (
	maxKept  = 4   // the words that a name gets back
	maxAlike = 100 // the names that are compared pair by pair
)

// tellApart chooses the words to keep of names that have one stem.
func tellApart(family []*name) {
	holders := map[string][]*name{}
	for _, n := range family {
		for _, word := range n.words {
			holders[word] = append(holders[word], n)
		}
	}
	for _, n := range family {
		alike := family
		if n.subject >= 0 {
			n.kept[n.subject] = true
			alike = holders[n.words[n.subject]]
		}
		for kept := 0; kept < maxKept && len(alike) > 1; kept++ {
			rarest, left := n.rarestWord(alike, holders)
			if rarest < 0 {
				break
			}
			n.kept[rarest] = true
			alike = left
		}
	}
}

// rarestWord returns the position of the word that the fewest of some names share, and those
// names. It returns -1 if no word sets any of them apart.
func (n *name) rarestWord(alike []*name, holders map[string][]*name) (rarest int, left []*name) {
	rarest = -1
	left = alike
	isFirstWord := !slices.Contains(n.kept, true)
	if !isFirstWord && len(alike) > maxAlike {
		return rarest, left
	}
	for i, word := range n.words {
		sharing := holders[word]
		if !isFirstWord {
			sharing = among(alike, word)
		}
		tellsMore := rarest >= 0 && len(sharing) == len(left) && isTelling(word) && !isTelling(n.words[rarest])
		if len(sharing) < len(left) || tellsMore {
			rarest = i
			left = sharing
		}
	}
	return rarest, left
}

// among returns those of some names that have a word.
func among(names []*name, word string) (holders []*name) {
	for _, n := range names {
		if slices.Contains(n.words, word) {
			holders = append(holders, n)
		}
	}
	return holders
}

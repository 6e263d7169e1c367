package capture

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// These limits hold for all files together. Names beyond them share one label.
const (
	maxNames      = 1 << 20
	maxNamesBytes = 128 << 20
	// maxNameBytes is the length at which a name is cut.
	maxNameBytes = 16 << 10
)

const (
	unnamedLabel  = "(no name)"
	overflowLabel = "(other names)"
)

// A sharedName is a text that some files have.
type sharedName struct {
	text   string
	number int64 // the value of its events, which it gets between the passes
}

// A nameTable holds each name once, however many ranks have it.
type nameTable struct {
	mu       sync.Mutex
	byText   map[string]*sharedName
	bytes    int
	overflow *sharedName // nil until the table is full
	uses     map[nameUse]bool
}

// A nameUse says that a name labels a value of an event type.
type nameUse struct {
	name      *sharedName
	eventType uint32
	value     int64 // 0 if that is the name's number
}

func newNameTable() *nameTable {
	return &nameTable{byText: map[string]*sharedName{}, uses: map[nameUse]bool{}}
}

// add returns the name with a text, unless the table is full.
func (t *nameTable) add(text string) (_ *sharedName, fits bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if name, known := t.byText[text]; known {
		return name, true
	}
	if len(t.byText) >= maxNames || t.bytes >= maxNamesBytes {
		return t.overflowName(), false
	}
	name := &sharedName{text: text}
	t.byText[text] = name
	t.bytes += len(text)
	return name, true
}

func (t *nameTable) overflowName() *sharedName {
	t.overflow = cmp.Or(t.overflow, &sharedName{text: overflowLabel})
	return t.overflow
}

// adopt returns the table's own name for that of another table.
func (t *nameTable) adopt(other *sharedName) *sharedName {
	name, _ := t.add(other.text)
	return name
}

func (t *nameTable) addUses(uses map[nameUse]bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.Copy(t.uses, uses)
}

// number gives the names that label values their numbers, in alphabetical order.
func (t *nameTable) number() {
	used := map[*sharedName]bool{}
	for use := range t.uses {
		used[use.name] = true
	}
	for i, name := range slices.SortedFunc(maps.Keys(used), compareNames) {
		name.number = int64(i + 1)
	}
}

func compareNames(a, b *sharedName) int { return strings.Compare(a.text, b.text) }

// fileNames are the names of one file, which finds them without a lock.
type fileNames struct {
	table    *nameTable `wire:"-"`
	list     []fileName // by Name
	byText   map[string]Name
	overflow Name
	uses     map[nameUse]bool
}

// A fileName also remembers what was found out about its text.
type fileName struct {
	shared    *sharedName
	lastType  uint32 // that it was used for
	operation Name   // 0 until it is asked for
	callState uint8  // 0 until it is asked for
	isKernel  bool   // whether communicates is known
	// communicates says that a kernel of this name is communication.
	communicates bool
}

func newFileNames(table *nameTable) fileNames {
	return fileNames{table: table, list: []fileName{{shared: new(sharedName)}}, byText: map[string]Name{}, uses: map[nameUse]bool{}}
}

func (n *fileNames) of(text []byte) Name {
	text = text[:min(len(text), maxNameBytes)]
	if name, known := n.byText[string(text)]; known || len(text) == 0 {
		return name
	}
	key := string(text)
	shared, fits := n.table.add(cmp.Or(printable(key), unnamedLabel))
	if !fits && n.overflow != 0 {
		return n.overflow
	}
	name := Name(len(n.list))
	n.list = append(n.list, fileName{shared: shared})
	if fits {
		n.byText[key] = name
	} else {
		n.overflow = name
	}
	return name
}

func (n *fileNames) orUnnamed(name Name) Name {
	if name == 0 {
		return n.of([]byte(unnamedLabel))
	}
	return name
}

func (n *fileNames) text(name Name) string  { return n.list[name].shared.text }
func (n *fileNames) number(name Name) int64 { return n.list[name].shared.number }

// use notes that a name's number is a value of an event type. It passes over no name.
func (n *fileNames) use(name Name, eventType uint32) {
	if entry := &n.list[name]; name != 0 && entry.lastType != eventType {
		entry.lastType = eventType
		n.uses[nameUse{name: entry.shared, eventType: eventType}] = true
	}
}

// useAsLabel notes that a name labels a fixed value.
func (n *fileNames) useAsLabel(name Name, eventType uint32, value int64) {
	n.uses[nameUse{name: n.list[name].shared, eventType: eventType, value: value}] = true
}

// finish hands the uses to the table, and frees what only reading needs.
func (n *fileNames) finish() {
	n.table.addUses(n.uses)
	n.uses = nil
	n.byText = nil
}

// printable returns a text as a line of a .pcf or .row can hold it.
func printable(text string) string {
	spaced := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
	return strings.TrimSpace(spaced)
}

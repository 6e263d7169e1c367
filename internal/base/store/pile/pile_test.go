package pile

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/prvlens/prvlens/internal/base/store/cache"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newShelf returns one beside an index.
func newShelf(t *testing.T) *Shelf {
	t.Setenv("PRVLENS_CACHE_SIZE", "")
	folder := cache.Folder{Path: t.TempDir()}
	index := must(folder.Create())
	if err := errors.Join(index.Publish(cache.Key{Trace: "run.prv"}), index.Close()); err != nil {
		t.Fatal(err)
	}
	return NewShelf(folder, "run.prv", "first")
}

func block(i int) []byte { return bytes.Repeat([]byte{byte(i)}, 100+i) }

func keep(t *testing.T, slot Slot[[]Ref]) {
	defer func(size int) { MaxInMemory = size }(MaxInMemory)
	MaxInMemory = 1000
	p := slot.shelf.NewPile()
	defer p.Close()
	var refs []Ref
	for i := range 50 {
		refs = append(refs, must(p.Add(block(i))))
		if got := must(p.Append(nil, refs[i/2])); !bytes.Equal(got, block(i/2)) {
			t.Fatalf("block %d is %v", i/2, got)
		}
	}
	slot.Keep(p, refs)
}

func TestKeptPileOpensOnlyForItsQuestionAndTrace(t *testing.T) {
	shelf := newShelf(t)
	question := map[string]int{"a": 1, "b": 2, "c": 3, "d": 4}
	keep(t, SlotFor[[]Ref](shelf, "blocks", question))
	p, refs, ok := SlotFor[[]Ref](shelf, "blocks", question).Open()
	if !ok || len(refs) != 50 || !bytes.Equal(must(p.Append(nil, refs[49])), block(49)) {
		t.Fatalf("the pile opens: %v, with %d blocks", ok, len(refs))
	}
	defer p.Close()
	for name, slot := range map[string]Slot[[]Ref]{
		"question":      SlotFor[[]Ref](shelf, "blocks", map[string]int{"a": 1}),
		"changed trace": SlotFor[[]Ref](NewShelf(shelf.folder, "run.prv", "second"), "blocks", question),
		"derived trace": SlotFor[[]Ref](shelf.Under("waits"), "blocks", question),
		"nil shelf":     SlotFor[[]Ref](nil, "blocks", question),
	} {
		if _, ok := slot.Load(); ok {
			t.Errorf("the pile opens for another %s", name)
		}
	}
}

func TestNoDamageGoesUnnoticed(t *testing.T) {
	shelf := newShelf(t)
	slot := SlotFor[[]Ref](shelf, "blocks", 0)
	keep(t, slot)
	var path string
	for _, e := range must(shelf.folder.Entries()) {
		if !e.IsIndex() {
			path = e.Path
		}
	}
	sound := must(os.ReadFile(path))
	for at := len(sound) - 1; at >= 0; at -= 1 + (len(sound)-at)/100 {
		flipped := bytes.Clone(sound)
		flipped[at] ^= 0x80
		for _, damaged := range [][]byte{flipped, sound[:at]} {
			if err := os.WriteFile(path, damaged, 0o600); err != nil {
				t.Fatal(err)
			}
			p, refs, ok := slot.Open()
			if !ok {
				continue
			}
			var err error
			for _, ref := range refs {
				_, failure := p.Append(nil, ref)
				err = errors.Join(err, failure)
			}
			if p.Close() != nil || !errors.Is(err, ErrDamaged) || slot.IsFilled() {
				t.Fatalf("damage at %d of %d gives %v, and stays: %v", at, len(sound), err, slot.IsFilled())
			}
		}
	}
}

func TestPileThatIsNotKeptLeavesNothing(t *testing.T) {
	shelf := newShelf(t)
	p := shelf.NewPile()
	must(p.Add(make([]byte, MaxInMemory)))
	must(p.Add(block(0)))
	before := len(must(shelf.folder.Entries()))
	if err := p.Close(); err != nil || before != 2 || len(must(shelf.folder.Entries())) != 1 {
		t.Errorf("closing gives %v, and of %d entries leaves %v", err, before, must(shelf.folder.Entries()))
	}
}

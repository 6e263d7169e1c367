package pile

import (
	"os"
	"testing"

	"github.com/prvlens/prvlens/internal/base/room"
)

func TestAnIndexThatFillsMostOfTheDiskKeepsItsResults(t *testing.T) {
	shelf := newShelf(t)
	index := must(shelf.folder.Entries())[0]
	// The file is sparse, so it takes no room.
	if err := os.Truncate(index.Path, 2*room.FreeDisk(shelf.folder.Path)); err != nil {
		t.Skip(err)
	}
	slot := SlotFor[int](shelf, "number", 0)
	slot.Save(7)
	if number, ok := slot.Load(); number != 7 || !ok {
		t.Errorf("the result is %d, %t", number, ok)
	}

	t.Setenv("PRVLENS_CACHE_SIZE", "1MB")
	slot.Save(8)
	if slot.IsFilled() {
		t.Error("a result is kept beyond the limit that the user has set")
	}
}

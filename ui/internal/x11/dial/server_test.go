//go:build linux

package dial_test

import (
	"bytes"
	"testing"

	"github.com/jezek/xgb/xproto"

	"github.com/prvlens/prvlens/ui/internal/x11/x11test"
)

func TestRepliesFollowBatches(t *testing.T) {
	x := x11test.Start(t, "64x64x24").X
	noOperation := []byte{127, 0, 1, 0}
	freeNoPixmap := []byte{54, 0, 2, 0, 0, 0, 0, 0}
	batch := append(bytes.Repeat(noOperation, 20000), bytes.Repeat(freeNoPixmap, 3)...)
	for range 4 { // Four batches make the server's 16-bit numbers wrap.
		x.NewRequest(batch, x.NewCookie(false, false))
		if reply, err := xproto.GetAtomName(x, xproto.AtomString).Reply(); err != nil || reply.Name != "STRING" {
			t.Fatalf("got %v, %v; want the name STRING", reply, err)
		}
		if err := xproto.FreePixmapChecked(x, 0).Check(); err == nil {
			t.Fatal("the error of a lone request was lost")
		}
	}
}

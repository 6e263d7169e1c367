package parser_test

import (
	"context"
	"errors"
	"testing"

	"github.com/prvlens/prvlens/parser"
)

func TestCancellationEndsTheWaitForAPipe(t *testing.T) {
	s := newSite(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.pipe(largeText(), func() {
		cancel()
		<-t.Context().Done()
	})
	if _, err := parser.Open(ctx, s.path, parser.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v", err)
	}
}

package panics

import (
	"context"
	"strings"
	"testing"
)

func TestAWorkersPanicIsTheGroupsError(t *testing.T) {
	group, ctx := WithContext(context.Background())
	group.Go(func() error {
		<-ctx.Done()
		return nil
	})
	group.Go(func() error { panic("no such row") })

	err := group.Wait()
	if err == nil {
		t.Fatal("the panic was lost")
	}
	for _, want := range []string{"no such row", "panics/panics_test.go:"} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%q lacks %q", err, want)
		}
	}
}

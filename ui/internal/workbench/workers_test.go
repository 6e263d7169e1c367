package workbench

import (
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/engine"
)

func TestWorkersAreCountedAndListed(t *testing.T) {
	workers := []engine.Worker{
		{Node: "n1", Cores: 64, Condition: "busy", Jobs: 12},
		{Node: "n2", Cores: 64, Condition: "lost", Problem: "the connection was lost"},
	}
	for count, want := range []string{"", "1 worker", "1 of 2 workers"} {
		if got := countWorkers(workers[:count]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	list := strings.Join(strings.Fields(listWorkers(workers)), " ")
	if !strings.HasSuffix(list, "1 n1 64 12 busy 2 n2 64 0 lost Worker 2: the connection was lost") {
		t.Errorf("the list is %q", list)
	}
}

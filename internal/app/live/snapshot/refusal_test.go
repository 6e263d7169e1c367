package snapshot

import (
	"strings"
	"testing"
)

func TestRefusalSaysWhatToDo(t *testing.T) {
	for scope, want := range map[string]string{"": "SYS_PTRACE", "0": "SYS_PTRACE", "1": "PR_SET_PTRACER", "2": "ptrace_scope=0", "3": "until the next boot"} {
		got := refusalUnder(scope).Error()
		if !strings.Contains(got, want) || !strings.Contains(got, "prvlens record") {
			t.Errorf("for ptrace_scope %q, got %q; want %q and the recorder in it", scope, got, want)
		}
	}
}

package cli

import "testing"

func TestIndexPrintsNothingAndNamesAWrongView(t *testing.T) {
	if out := output(t, "index", demo, "parallelism", "state-profile", "--diagnosis"); out != "" {
		t.Errorf("it prints %q", out)
	}
	r := call("index", demo, "nonsense")
	if r.status != failure {
		t.Errorf("a wrong view gives the status %d", r.status)
	}
	mentions(t, r.stderr, "nonsense")
}

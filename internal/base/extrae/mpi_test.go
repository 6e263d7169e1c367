package extrae

import "testing"

func TestEachMPICallHasItsOwnNameAndTheNextValue(t *testing.T) {
	seen := map[string]bool{}
	for i, call := range MPICalls {
		if call.Value != int64(i+1) || seen[call.Name] {
			t.Errorf("call %d is %+v", i+1, call)
		}
		seen[call.Name] = true
	}
	if len(seen) != 215 {
		t.Errorf("there are %d calls, want 215", len(seen))
	}
}

package sshtest

import (
	"os/exec"
	"testing"
)

func TestSessionHasItsOwnHome(t *testing.T) {
	s := Start(t)
	s.OnPath(t)
	out, err := exec.Command("ssh", Host, `echo "$HOME"`, Quote("it's $HOME")).CombinedOutput()
	if want := s.Home + " it's $HOME\n"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}

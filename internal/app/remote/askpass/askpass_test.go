package askpass

import (
	"context"
	"io"
	"strings"
	"testing"
)

// listen starts a server, and makes Main use it.
func listen(t *testing.T, handle Handler) {
	s, err := Listen(handle)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	for _, variable := range s.Environment() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

func TestKindsOfQuestions(t *testing.T) {
	asked := make(chan Question, 1)
	listen(t, func(_ context.Context, q Question) (string, bool) {
		asked <- q
		return "", true
	})
	for _, c := range []struct {
		hint string
		Question
	}{
		{"", Question{Secret, "me@login's password: "}},
		{"", Question{Secret, "--help"}},
		{"", Question{Secret, "(me@login) Not (yes/no)? but\nPasscode or option (1-2): "}},
		{"", Question{Consent, "Are you sure you want to continue connecting (yes/no/[fingerprint])? "}},
		{"", Question{Consent, "Accept updated hostkeys? (yes/no): "}},
		{"confirm", Question{Consent, "Allow shared connection to login? "}},
		{"none", Question{Notice, "Confirm user presence for key ED25519-SK"}},
	} {
		t.Setenv("SSH_ASKPASS_PROMPT", c.hint)
		var out strings.Builder
		if status := Main(c.Prompt, &out, io.Discard); status != 0 || out.String() != "\n" {
			t.Fatalf("an empty answer gives status %d and %q", status, &out)
		}
		if got := <-asked; got != c.Question {
			t.Errorf("got %+v, want %+v", got, c.Question)
		}
	}
}

func TestNoAnswerIsAFailure(t *testing.T) {
	listen(t, func(context.Context, Question) (string, bool) { return "unused", false })
	var out strings.Builder
	if status := Main("Password: ", &out, io.Discard); status == 0 || out.Len() > 0 {
		t.Errorf("got status %d and %q", status, &out)
	}
}

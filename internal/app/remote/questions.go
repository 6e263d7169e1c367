package remote

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"

	"github.com/prvlens/prvlens/internal/app/remote/askpass"
)

// A Question is what ssh asks during a login.
type Question struct {
	askpass.Question
	Host string
	// Remarks is what ssh has written since its last question, such as a refusal or a menu of second factors.
	Remarks string
}

// An Asker puts a question to the user, and returns false if the user gives up
// the login. It must return once its context ends.
type Asker func(context.Context, Question) (answer string, ok bool)

// An interview carries the questions of one ssh to the user.
type interview struct {
	end          func() // may be called many times
	wasCancelled atomic.Bool
}

// startInterview prepares a command that has not started, and which kill ends.
func (d Dialer) startInterview(cmd *exec.Cmd, stderr *stderrLog, kill func()) *interview {
	i := &interview{end: func() {}}
	if d.Ask == nil {
		return i
	}
	leaveTerminal(cmd)
	if askpass.UserHasOwn() {
		return i
	}
	server, err := askpass.Listen(func(ctx context.Context, q askpass.Question) (string, bool) {
		d.Tell("Waiting for your answer in the login window")
		answer, ok := d.Ask(ctx, Question{Question: q, Host: d.Host, Remarks: stderr.takeRemarks()})
		if !ok && ctx.Err() == nil {
			// ssh must end before its asker does. It would send an empty password, which counts towards a lockout.
			i.wasCancelled.Store(true)
			kill()
			<-ctx.Done()
			return "", false
		}
		d.Tell("Connecting to " + d.Host)
		return answer, ok
	})
	if err != nil { // a login with a key needs no questions
		_, _ = stderr.Write([]byte("prvlens cannot ask for passwords: " + err.Error() + "\n"))
		return i
	}
	cmd.Env = append(os.Environ(), server.Environment()...)
	i.end = sync.OnceFunc(server.Close)
	return i
}

// Package node has the helpers that a debugging session runs beside the job. Each
// is this program under a hidden command.
//
//	session -> keep -> mpirun -> hold -> sh -> program
//	        -> [srun --overlap] agent -> gdb, one for each rank of its node
//
// keep runs the launcher, and ends all that descends from it.
//
// hold stands in front of the program. It announces its rank on its standard output,
// which every launcher carries home, so no port and no shared folder is needed. The
// agent of its node then calls it on a local socket, and gives it a terminal for its
// output. hold lets that agent's children trace it, and becomes a shell that waits for
// a line from the terminal. So gdb attaches to a small shell, and never to Go's runtime.
//
// agent runs the gdbs of one node, and carries their lines and the ranks' output over
// its standard streams. It understands neither.
//
// The end of the standard input tells keep and agent to clean up. That also comes
// when the session's process is killed.
package node

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/prvlens/prvlens/internal/app/live/ranks"
)

// Command is the hidden command of prvlens that calls [Main].
const Command = "debug-helper"

// These are the helpers, which the first argument names.
const (
	Keep  = "keep" // INPUT COMMAND...
	Hold  = "hold" // TOKEN RANKS PROGRAM...
	Find  = "find" // JOB[.STEP]; announces the ranks of its node, with its own name as the token
	Agent = "agent"
)

// Words returns the command line of a helper.
func Words(helper string, args ...string) ([]string, error) {
	self, err := os.Executable()
	return append([]string{self, Command, helper}, args...), err
}

// ErrNeedsLinux is the error on other systems.
var ErrNeedsLinux = errors.New("a job is debugged only on Linux; from here, name a Linux host with --in HOST:FOLDER")

// A Process is a rank of the job.
type Process struct {
	Rank int
	Size int // of the job, or 0 if that is unknown
	Host string
	Job  string // Slurm's number, if any
	PID  int
	Key  string // tells the launches within one Slurm job apart
	// Socket is where a held rank waits for its agent. It is empty for one that runs.
	Socket string
}

// ProcessesOf returns the ranks of a job that runs on this node.
func ProcessesOf(job ranks.Job) (processes []Process) {
	for _, r := range job.Ranks {
		processes = append(processes, Process{Rank: r.Number, Size: job.Size, Host: ranks.Hostname(), Job: job.Slurm.Job, PID: r.PID, Key: job.Key})
	}
	return processes
}

func mark(token string) string { return "@prvlens-debug " + token + " " }

// announcement returns the line by which a rank makes itself known.
func announcement(token string, p Process) string {
	text, _ := json.Marshal(p) // It has only numbers and strings.
	return fmt.Sprintf("%s%s\n", mark(token), text)
}

// Announced finds an announcement in a line of the launcher, which may have put a label before it.
func Announced(token, line string) (p Process, found bool) {
	_, text, found := strings.Cut(line, mark(token))
	return p, found && json.Unmarshal([]byte(text), &p) == nil
}

// A Message passes between a session and an agent, as a line of JSON.
type Message struct {
	Kind    Kind
	Rank    int
	Data    []byte  `json:",omitempty"`
	Process Process `json:",omitzero"`
}

// A Kind says what a message means.
type Kind string

// These go to the agent.
const (
	Start     Kind = "start"     // start a gdb for the Process
	Input     Kind = "input"     // Data is for gdb
	Release   Kind = "release"   // let the held rank become the program
	Pause     Kind = "pause"     // send the rank PauseSignal
	Interrupt Kind = "interrupt" // have gdb give up the command that it is working on
)

// These come from the agent.
const (
	Said   Kind = "said"   // Data is a line of gdb
	Output Kind = "output" // Data is from the rank
	Ended  Kind = "ended"  // gdb has gone; Data says why, if that was a failure
)

// PauseSignal stops a rank under gdb. gdb's own choice is SIGINT, but one of those that is
// still pending when gdb detaches would end the job. This one is ignored by default.
const PauseSignal = "SIGWINCH"

package snapshot

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// whyRefused explains why the kernel does not let a thread be stopped, and says what to do.
func whyRefused(tid int) error {
	if state := statusField(tid, "State"); state == "" || strings.ContainsAny(state[:1], "ZX") {
		return ErrEnded
	}
	if tracer, _ := strconv.Atoi(statusField(tid, "TracerPid")); tracer != 0 {
		name := strings.TrimSpace(readProc(tracer, "comm"))
		return fmt.Errorf("%s is attached, and a process can have only one debugger; detach that first", name)
	}
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope") // Without Yama there is no such file.
	return refusalUnder(strings.TrimSpace(string(scope)))
}

// refusalUnder returns the advice for a value of Yama's ptrace_scope.
func refusalUnder(scope string) error {
	const lower = "have an administrator run 'sysctl kernel.yama.ptrace_scope=0' on the job's nodes"
	const record = "run the job under 'prvlens record', which needs no such right"
	switch scope {
	case "1":
		return errors.New("the kernel lets only a process's ancestors look into it (Yama's ptrace_scope is 1); " +
			lower + ", or call prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY) in the program, or " + record)
	case "2":
		return errors.New("the kernel lets only administrators look into a process (Yama's ptrace_scope is 2); " + lower + ", or " + record)
	case "3":
		return errors.New("the kernel lets nobody look into a process until the next boot (Yama's ptrace_scope is 3); " + record)
	}
	return errors.New("the kernel refuses ptrace; a container needs the capability SYS_PTRACE, and a set-user-ID program cannot be looked into; or " + record)
}

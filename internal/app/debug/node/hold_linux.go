package node

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/prvlens/prvlens/internal/app/live/ranks"
	"github.com/prvlens/prvlens/internal/app/live/stack"
)

// Yama's permission to be traced outlasts an exec only if the main thread makes that call.
func init() {
	if len(os.Args) > 2 && os.Args[1] == Command && os.Args[2] == Hold {
		runtime.LockOSThread()
	}
}

// holdTimeout is how long a rank waits for its agent.
const holdTimeout = 2 * time.Minute

// hold becomes the program: at once if its rank is not chosen, and else when its gdb is there.
func hold(ctx context.Context, token, chosen string, program []string) error {
	set, err := stack.ParseSet(chosen)
	if err != nil {
		return err
	}
	path, err := exec.LookPath(program[0])
	if err != nil { // Launchers also look in the working folder.
		path, err = exec.LookPath("./" + program[0])
		if err != nil {
			return fmt.Errorf("%s: no such program on %s", program[0], ranks.Hostname())
		}
	}
	p := Process{Host: ranks.Hostname(), Job: os.Getenv("SLURM_JOB_ID"), PID: os.Getpid()}
	p.Rank, p.Size, _ = ranks.Own()
	if !set.Has(p.Rank) {
		if p.Rank == 0 { // The session must learn the job's size, even if it has none of the chosen ranks.
			fmt.Print(announcement(token, p))
		}
		return syscall.Exec(path, program, os.Environ())
	}

	p.Socket = "@prvlens-debug-" + rand.Text()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: p.Socket})
	if err != nil {
		return err
	}
	fmt.Print(announcement(token, p))
	ctx, cancel := context.WithTimeout(ctx, holdTimeout)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	conn, agent, err := acceptOwn(listener)
	if errors.Is(ctx.Err(), context.Canceled) { // The launcher ends the job, and the session has told why.
		return nil
	}
	if err != nil {
		return fmt.Errorf("no debugger came for rank %d; the launcher must pass the ranks' output on to prvlens", p.Rank)
	}
	defer conn.Close() // It stays open until the exec, which the agent sees by its end.
	// This fails where there is no Yama, and then nothing is needed.
	_ = unix.Prctl(unix.PR_SET_PTRACER, uintptr(agent), 0, 0, 0)
	terminal, err := bufio.NewReader(conn).ReadString('\n')
	if err != nil {
		return err
	}
	if err := redirectOutput(strings.TrimSpace(terminal)); err != nil {
		return err
	}
	shell := append([]string{"sh", "-c", `read -r prvlens_release <&2 && exec "$@"`, "sh", path}, program[1:]...)
	return syscall.Exec("/bin/sh", shell, os.Environ())
}

// acceptOwn returns the first connection of this user, with the process at its other end.
func acceptOwn(listener *net.UnixListener) (_ *net.UnixConn, pid int, _ error) {
	for {
		conn, err := listener.AcceptUnix()
		if err != nil {
			return nil, 0, err
		}
		if pid, err := ownPeer(conn); err == nil {
			return conn, pid, nil
		}
		_ = conn.Close()
	}
}

// ownPeer returns the process at the other end, if it is this user's. Anybody on the node can reach such a socket.
func ownPeer(conn *net.UnixConn) (pid int, _ error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	var peer *unix.Ucred
	_ = raw.Control(func(fd uintptr) { peer, _ = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED) })
	if peer == nil || int(peer.Uid) != os.Getuid() {
		return 0, errors.New("the socket is another user's")
	}
	return int(peer.Pid), nil
}

func redirectOutput(terminal string) error {
	fd, err := unix.Open(terminal, unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("open %s: %w", terminal, err)
	}
	return errors.Join(unix.Dup3(fd, syscall.Stdout, 0), unix.Dup3(fd, syscall.Stderr, 0))
}

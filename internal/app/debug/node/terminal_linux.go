package node

import (
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/prvlens/prvlens/internal/app/live/ranks"
)

// greetHeld gives a held rank a terminal, and returns our end of it once the rank waits in its shell.
// With a terminal, and not a pipe, the C library writes each line at once, as someone who steps expects.
func greetHeld(p Process) (*os.File, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: p.Socket})
	if err != nil {
		return nil, fmt.Errorf("the rank does not answer on %s: %w", ranks.Hostname(), err)
	}
	defer conn.Close()
	if _, err := ownPeer(conn); err != nil {
		return nil, err
	}
	terminal, path, err := openTerminal()
	if err != nil {
		return nil, fmt.Errorf("no terminal can be opened for the rank's output: %w", err)
	}
	_ = conn.SetDeadline(time.Now().Add(holdTimeout))
	_, err = fmt.Fprintln(conn, path)
	if err == nil {
		_, err = io.Copy(io.Discard, conn)
	}
	if err != nil {
		_ = terminal.Close()
		return nil, err
	}
	return terminal, nil
}

// openTerminal returns a pseudo-terminal that changes no byte, and the path of its other end.
func openTerminal() (_ *os.File, path string, _ error) {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, "", err
	}
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0)
	}
	if err == nil {
		_, err = term.MakeRaw(fd)
	}
	if err != nil {
		_ = unix.Close(fd)
		return nil, "", err
	}
	return os.NewFile(uintptr(fd), "terminal"), fmt.Sprint("/dev/pts/", number), nil
}

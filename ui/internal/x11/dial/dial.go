// Package dial reaches the X server that a DISPLAY value names.
//
// xgb can dial too, but it finds a cookie only under the local host name, so it
// fails on 127.0.0.1:10 and under sshd's "X11UseLocalhost no". We open the
// socket and choose the cookie ourselves, then let xgb take over.
package dial

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jezek/xgb"
)

const timeout = 10 * time.Second

func init() { xgb.Logger = log.New(io.Discard, "", 0) }

// Open connects to display. The connection's DefaultScreen is the one named.
//
// Drawing requests are held back until a request of another kind follows them,
// so that a frame leaves in a few large packets.
//
// xgb stops for a round trip after every thousand requests, and a frame may have
// several thousand. So many that have no reply may be given to NewRequest as one.
func Open(display string) (*xgb.Conn, error) {
	addr, err := parse(display)
	if err != nil {
		return nil, err
	}
	sock, err := addr.dial()
	if err != nil {
		return nil, err
	}
	// A stale ssh tunnel accepts the connection and then says nothing.
	_ = sock.SetDeadline(time.Now().Add(timeout))
	conn, err := xgb.NewConnNet(newTransport(sock, hello(cookieFor(sock.RemoteAddr(), addr.number))))
	if err != nil {
		_ = sock.Close()
		return nil, errors.New(strings.Join(strings.Fields(err.Error()), " ")) // a refusal ends in a newline
	}
	_ = sock.SetDeadline(time.Time{})
	conn.DefaultScreen = addr.screen
	return conn, nil
}

// Remote reports whether display is reached by TCP, as a forwarded one is.
func Remote(display string) bool {
	addr, err := parse(display)
	return err == nil && addr.network != "unix"
}

// An address is a parsed DISPLAY.
type address struct {
	network        string
	places         []string // tried in order
	number, screen int
}

// parse reads [protocol/][host]:number[.screen], or a socket's path as XQuartz gives it.
func parse(display string) (address, error) {
	malformed := fmt.Errorf("%q is not of the form [host]:number", display)
	colon := strings.LastIndexByte(display, ':')
	if colon < 0 {
		if strings.HasPrefix(display, "/") {
			_, n, _ := strings.Cut(display[strings.LastIndexByte(display, '/'):], "/X")
			number, _ := strconv.Atoi(n)
			return address{network: "unix", places: []string{display}, number: number}, nil
		}
		return address{}, malformed
	}
	host := display[:colon]
	number, screen, hasScreen := strings.Cut(display[colon+1:], ".")
	if !hasScreen {
		screen = "0"
	}
	n, errNumber := strconv.ParseUint(number, 10, 31)
	s, errScreen := strconv.ParseUint(screen, 10, 8)
	if errNumber != nil || errScreen != nil {
		return address{}, malformed
	}
	a := address{network: "unix", number: int(n), screen: int(s)}
	if strings.HasPrefix(host, "/") {
		a.places = []string{host + ":" + number, host}
		return a, nil
	}
	protocol, rest, hasProtocol := strings.Cut(host, "/")
	if hasProtocol {
		host = rest
	} else {
		protocol = ""
	}
	if protocol == "unix" || protocol == "local" || host == "unix" || protocol == "" && host == "" {
		path := "/tmp/.X11-unix/X" + strconv.Itoa(a.number)
		a.places = []string{path, "@" + path} // the abstract socket outlives a private /tmp
		return a, nil
	}
	a.network = "tcp"
	if protocol == "inet6" {
		a.network = "tcp6"
	}
	if host == "" {
		host = "localhost"
	}
	a.places = []string{net.JoinHostPort(strings.Trim(host, "[]"), strconv.Itoa(6000+a.number))}
	return a, nil
}

func (a address) dial() (net.Conn, error) {
	var first error
	for _, place := range a.places {
		sock, err := net.DialTimeout(a.network, place, timeout)
		if err == nil {
			return sock, nil
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}

// hello builds the request that opens a connection.
func hello(cookie []byte) []byte {
	name := ""
	if cookie != nil {
		name = cookieScheme
	}
	b := []byte{'l', 0}
	for _, v := range []int{11, 0, len(name), len(cookie), 0} {
		b = binary.LittleEndian.AppendUint16(b, uint16(v))
	}
	for _, field := range [][]byte{[]byte(name), cookie} {
		b = append(b, field...)
		b = append(b, make([]byte, -len(field)&3)...)
	}
	return b
}

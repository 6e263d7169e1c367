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

// basePort is the TCP port of display 0.
const basePort = 6000

func init() { xgb.Logger = log.New(io.Discard, "", 0) }

// Open connects to display. The connection's DefaultScreen is the one named.
//
// Drawing requests are held back until a request of another kind follows them,
// so that a frame leaves in a few large packets.
//
// xgb stops for a round trip after every thousand requests, and a frame may have
// several thousand. So NewRequest may be given many requests as one, if none has a reply.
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
	cookie := cookieFor(sock.RemoteAddr(), addr.number)
	conn, err := xgb.NewConnNet(newTransport(sock, setupRequest(cookie)))
	if err != nil {
		_ = sock.Close()
		// The server's reason for a refusal ends in a newline.
		oneLine := strings.Join(strings.Fields(err.Error()), " ")
		return nil, errors.New(oneLine)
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
			return socketAddress(display), nil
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
	isLocal := protocol == "unix" || protocol == "local" || host == "unix" || (protocol == "" && host == "")
	if isLocal {
		path := "/tmp/.X11-unix/X" + strconv.Itoa(a.number)
		a.places = []string{path, "@" + path} // The abstract socket can be reached from a private /tmp.
		return a, nil
	}
	a.network = "tcp"
	if protocol == "inet6" {
		a.network = "tcp6"
	}
	if host == "" {
		host = "localhost"
	}
	a.places = []string{net.JoinHostPort(strings.Trim(host, "[]"), strconv.Itoa(basePort+a.number))}
	return a, nil
}

// socketAddress reads a path such as /tmp/.X11-unix/X7. Any other name counts as display 0.
func socketAddress(path string) address {
	name := path[strings.LastIndexByte(path, '/'):]
	_, digits, _ := strings.Cut(name, "/X")
	number, _ := strconv.Atoi(digits)
	return address{network: "unix", places: []string{path}, number: number}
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

// setupRequest builds the request that opens a connection.
func setupRequest(cookie []byte) []byte {
	name := ""
	if cookie != nil {
		name = cookieScheme
	}
	const (
		littleEndian = 'l'
		major, minor = 11, 0 // the protocol's version
		unused       = 0
	)
	b := []byte{littleEndian, unused}
	for _, v := range []int{major, minor, len(name), len(cookie), unused} {
		b = binary.LittleEndian.AppendUint16(b, uint16(v))
	}
	for _, field := range [][]byte{[]byte(name), cookie} {
		b = append(b, field...)
		padding := xgb.Pad(len(field)) - len(field)
		b = append(b, make([]byte, padding)...)
	}
	return b
}

package x11test

import (
	"fmt"
	"net"
	"sync"
	"testing"
	"time"
)

// A Link is a proxy on loopback that carries one client to a Server, as ssh would.
type Link struct {
	Display string
	// Stall, while it is locked, holds up what the server says.
	Stall sync.Mutex
	// Cut closes both ends.
	Cut func()

	shape Shape
	mu    sync.Mutex
	count Count
	heard [2]int // by direction, the longest chain of round trips that has arrived
}

// A Shape is how slow a link is. The zero Shape adds nothing.
type Shape struct {
	RoundTrip      time.Duration
	BytesPerSecond int
}

// A Count is what has crossed a Link so far.
type Count struct {
	Sent, Received int // bytes from the client, and to it
	// RoundTrips is the longest chain in which each side spoke after hearing the
	// other, with one for connecting. The client need not have waited for them all.
	RoundTrips int
	// Last is when the server last got something.
	Last time.Time
}

// The two directions of a link.
const (
	toServer = iota
	toClient
)

func opposite(direction int) int { return toServer + toClient - direction }

// basePort is the TCP port of display 0.
const basePort = 6000

// Link opens a link, which lasts until it is cut or the test ends.
func (s *Server) Link(t testing.TB, shape Shape) *Link {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	cut := make(chan struct{})
	l := &Link{
		Display: fmt.Sprintf("127.0.0.1:%d.0", listener.Addr().(*net.TCPAddr).Port-basePort),
		Cut: sync.OnceFunc(func() {
			close(cut)
			_ = listener.Close()
		}),
		shape: shape,
		heard: [2]int{1, 1},
	}
	t.Cleanup(l.Cut)
	go func() {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		defer near.Close()
		far, err := net.Dial("unix", "/tmp/.X11-unix/X"+s.Display[1:])
		if err != nil {
			return
		}
		defer far.Close()
		time.Sleep(shape.RoundTrip)
		go l.relay(far, near, toServer)
		go l.relay(near, far, toClient)
		<-cut
	}()
	return l
}

// Count returns the totals.
func (l *Link) Count() Count {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.count
}

// relay reads eagerly, as the large buffers of ssh do, and delivers late.
func (l *Link) relay(dst, src net.Conn, direction int) {
	type packet struct {
		data  []byte
		due   time.Time
		depth int
	}
	packets := make(chan packet, 1<<12)
	go func() {
		defer close(packets)
		var free time.Time // when the wire will have carried all that came before
		for {
			data := make([]byte, 16<<10)
			n, err := src.Read(data)
			if err != nil {
				return
			}
			if now := time.Now(); free.Before(now) {
				free = now
			}
			if l.shape.BytesPerSecond > 0 {
				free = free.Add(time.Duration(n) * time.Second / time.Duration(l.shape.BytesPerSecond))
			}
			l.mu.Lock()
			depth := l.heard[opposite(direction)]
			l.mu.Unlock()
			packets <- packet{data: data[:n], due: free.Add(l.shape.RoundTrip / 2), depth: depth}
		}
	}()
	defer dst.Close()
	for p := range packets {
		time.Sleep(time.Until(p.due))
		l.arrive(direction, len(p.data), p.depth)
		_, _ = dst.Write(p.data) // If dst has gone, the opposite relay will end.
	}
}

// arrive counts a packet as it is delivered.
func (l *Link) arrive(direction, bytes, depth int) {
	if direction == toClient {
		l.Stall.Lock()
		defer l.Stall.Unlock()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if direction == toServer {
		l.heard[direction] = max(l.heard[direction], depth+1)
		l.count.Sent += bytes
		l.count.Last = time.Now()
	} else {
		l.heard[direction] = max(l.heard[direction], depth)
		l.count.Received += bytes
		l.count.RoundTrips = l.heard[direction]
	}
}

package dial

import (
	"encoding/binary"
	"net"
	"os"
	"path/filepath"
	"strconv"
)

const cookieScheme = "MIT-MAGIC-COOKIE-1"

// Address families of Xauthority entries.
const (
	familyIPv4  = 0
	familyIPv6  = 6
	familyLocal = 256
	familyWild  = 65535
)

// cookieFor returns the user's cookie for a display at peer, or nil: the server
// may well admit us without one.
func cookieFor(peer net.Addr, number int) []byte {
	path := os.Getenv("XAUTHORITY")
	if path == "" {
		home, _ := os.UserHomeDir()
		path = filepath.Join(home, ".Xauthority")
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	var ip net.IP
	if tcp, ok := peer.(*net.TCPAddr); ok {
		ip = tcp.IP
	}
	hostname, _ := os.Hostname()
	if cookie := findCookie(file, ip, hostname, number); cookie != nil {
		return cookie
	}
	// SUSE notes here the name that the host had at login.
	return findCookie(file, ip, os.Getenv("XAUTHLOCALHOSTNAME"), number)
}

// An entry is one record of an Xauthority file.
type entry struct {
	family                        uint16
	host, display, scheme, cookie []byte
}

// readEntries returns the entries of an Xauthority file, up to one that is cut short.
func readEntries(file []byte) (entries []entry) {
	for len(file) >= 2 {
		e := entry{family: binary.BigEndian.Uint16(file)}
		file = file[2:]
		for _, field := range []*[]byte{&e.host, &e.display, &e.scheme, &e.cookie} {
			if len(file) < 2 {
				return entries
			}
			end := 2 + int(binary.BigEndian.Uint16(file))
			if len(file) < end {
				return entries
			}
			*field = file[2:end]
			file = file[end:]
		}
		entries = append(entries, e)
	}
	return entries
}

// findCookie searches an Xauthority file. ip is nil for a Unix socket.
func findCookie(file []byte, ip net.IP, hostname string, number int) []byte {
	for _, e := range readEntries(file) {
		isForDisplay := len(e.display) == 0 || string(e.display) == strconv.Itoa(number)
		if string(e.scheme) == cookieScheme && isForDisplay && e.isForHost(ip, hostname) {
			return e.cookie
		}
	}
	return nil
}

func (e entry) isForHost(ip net.IP, hostname string) bool {
	switch e.family {
	case familyWild:
		return true
	case familyLocal:
		// ssh files its cookie under the host's name, though it listens on loopback.
		return (ip == nil || ip.IsLoopback()) && string(e.host) == hostname
	case familyIPv4, familyIPv6:
		return ip != nil && ip.Equal(e.host)
	}
	return false
}

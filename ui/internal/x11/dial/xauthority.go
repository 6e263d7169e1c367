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

// findCookie searches an Xauthority file. ip is nil for a Unix socket.
func findCookie(file []byte, ip net.IP, hostname string, number int) []byte {
	for len(file) >= 2 {
		family := binary.BigEndian.Uint16(file)
		file = file[2:]
		var fields [4][]byte
		for i := range fields {
			if len(file) < 2 {
				return nil
			}
			end := 2 + int(binary.BigEndian.Uint16(file))
			if len(file) < end {
				return nil
			}
			fields[i], file = file[2:end], file[end:]
		}
		host, display, scheme, cookie := fields[0], string(fields[1]), string(fields[2]), fields[3]
		if scheme != cookieScheme || display != "" && display != strconv.Itoa(number) {
			continue
		}
		switch family {
		case familyWild:
			return cookie
		case familyLocal:
			// ssh files its cookie under the host's name, though it listens on loopback.
			if (ip == nil || ip.IsLoopback()) && string(host) == hostname {
				return cookie
			}
		case familyIPv4, familyIPv6:
			if ip != nil && ip.Equal(host) {
				return cookie
			}
		}
	}
	return nil
}

package ranks

import (
	"cmp"
	"os"
	"strings"
)

// Own returns the rank that a launcher has given this process, and the size of its job, or 0 if that is unknown.
// A process that no launcher has numbered is rank 0 of 1.
func Own() (number, size int, isNumbered bool) { return numberingIn(os.Getenv) }

// Hostname returns this node's name, without its domain.
func Hostname() string {
	name, _ := os.Hostname()
	return withoutDomain(cmp.Or(name, "localhost"))
}

func withoutDomain(host string) string {
	name, _, _ := strings.Cut(host, ".")
	return name
}

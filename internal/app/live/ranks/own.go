package ranks

import "os"

// Own returns the rank that a launcher has given this process, and the size of its job, or 0 if that is unknown.
func Own() (number, size int, _ error) {
	p, err := readProcess(os.Getpid())
	if err != nil {
		return 0, 0, err
	}
	number, _ = p.rank()
	return number, p.worldSize(), nil
}

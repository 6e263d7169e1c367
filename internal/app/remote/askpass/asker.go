package askpass

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
)

// IsAsker reports whether ssh has started this program for a question. args[0] is the program's name.
func IsAsker(args []string) bool { return len(args) == 2 && os.Getenv(socketVariable) != "" }

// Main hands a prompt to the server, writes the answer for ssh, and returns the exit status.
func Main(prompt string, stdout, stderr io.Writer) int {
	if err := ask(prompt, stdout); err != nil {
		_, _ = fmt.Fprintln(stderr, "prvlens:", err)
		return 1
	}
	return 0
}

func ask(prompt string, out io.Writer) error {
	conn, err := net.Dial("unix", os.Getenv(socketVariable))
	if err != nil {
		return fmt.Errorf("the window cannot be asked: %w", err)
	}
	defer conn.Close()
	if err := json.NewEncoder(conn).Encode(Question{kindOf(prompt), prompt}); err != nil {
		return err
	}
	size, err := io.Copy(out, conn)
	if err == nil && size == 0 {
		return errors.New("the question was not answered")
	}
	return err
}

// yesOrNo matches the end of ssh's questions about the keys of hosts, which come with no hint in the environment.
var yesOrNo = regexp.MustCompile(`\(yes/no[^)]*\)[?:]\s*$`)

func kindOf(prompt string) Kind {
	switch hint := os.Getenv("SSH_ASKPASS_PROMPT"); {
	case hint == "none":
		return Notice
	case hint == "confirm", yesOrNo.MatchString(prompt):
		return Consent
	}
	return Secret
}

//go:build !unix

package cli

import "os"

var programSignals = []os.Signal{os.Interrupt}

func isInForeground() bool { return true }

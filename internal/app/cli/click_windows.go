package cli

import (
	"log"
	"os"
	"unsafe"

	"github.com/spf13/cobra"
	"golang.org/x/sys/windows"
)

// The program is one for the console, so that a shell waits for it and gets its output and
// status. For a click, Windows then makes a console, unless it heeds the release's manifest.

var (
	kernel32              = windows.NewLazySystemDLL("kernel32.dll")
	getConsoleProcessList = kernel32.NewProc("GetConsoleProcessList")
	freeConsole           = kernel32.NewProc("FreeConsole")
)

func init() {
	cobra.MousetrapHelpText = "" // Otherwise cobra refuses to be started from the Explorer.
}

// detectClick reports whether standard error leads nowhere, or to a console that no shell shares.
func detectClick() bool {
	if _, err := os.Stderr.Stat(); err != nil {
		return true
	}
	var ids [2]uint32
	processes, _, _ := getConsoleProcessList.Call(uintptr(unsafe.Pointer(&ids[0])), uintptr(len(ids)))
	return processes == 1 && isTerminal(os.Stderr)
}

// consoleFiles keeps the old standard files from being closed by their finalizers.
var consoleFiles []*os.File

// leaveConsole closes the program's console. Windows may then give the numbers of
// its handles to other files, so nothing must use them again.
func leaveConsole(cmd *cobra.Command) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return
	}
	consoleFiles = append(consoleFiles, os.Stdin, os.Stdout, os.Stderr)
	os.Stdin, os.Stdout, os.Stderr = null, null, null
	log.SetOutput(null)
	cmd.SetOut(null)
	cmd.SetErr(null)
	_, _, _ = freeConsole.Call() // There may be none.
	for _, id := range []uint32{windows.STD_INPUT_HANDLE, windows.STD_OUTPUT_HANDLE, windows.STD_ERROR_HANDLE} {
		_ = windows.SetStdHandle(id, windows.Handle(null.Fd())) // Only the report of a crash uses them.
	}
}

func showError(err error) {
	text := windows.StringToUTF16Ptr(harmless(err.Error()))
	_, _ = windows.MessageBox(0, text, windows.StringToUTF16Ptr("prvlens"), windows.MB_ICONERROR) // Nothing else could tell.
}

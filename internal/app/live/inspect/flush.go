package inspect

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/prvlens/prvlens/internal/app/live/ranks"
)

// flushRecording has this node write out what the job's ranks have recorded, if anything.
// They write through mappings, whose pages a shared file system may otherwise keep from other nodes.
func flushRecording(job ranks.Job) {
	if job.Recording == "" {
		return
	}
	folder, err := filepath.EvalSymlinks(job.Recording)
	if err != nil {
		return
	}
	for _, rank := range job.Ranks {
		mappings, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", rank.PID)) // The rank may have ended.
		for line := range strings.Lines(string(mappings)) {
			if _, name, isRecorded := strings.Cut(line, " "+folder+"/"); isRecorded {
				flush(filepath.Join(folder, strings.TrimSuffix(name, "\n")))
			}
		}
	}
}

// flush ignores failures, since the looks must bear out the records in any case.
func flush(path string) {
	if file, err := os.Open(path); err == nil {
		_ = file.Sync()
		_ = file.Close()
	}
}

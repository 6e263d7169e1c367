package engine

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/app/cubex"
	"github.com/prvlens/prvlens/internal/app/engine/internal/files"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/parserhook"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/parser"
)

// A File is an entry of a folder.
type File = files.File

// A Source is a file of the traced program.
type Source = files.Source

// IsTrace reports whether a file is named like a trace.
func IsTrace(name string) bool { return parser.IsTrace(name) }

// IsCaptureName reports whether a file is named as a profiler's capture may be.
func IsCaptureName(name string) bool { return parserhook.IsCaptureName(name) }

// IsCapture reports whether a file is a profiler's capture, or a folder has such a file.
func IsCapture(ctx context.Context, path string) (bool, error) {
	return askIsCapture(ctx, path, struct{}{})
}

var askIsCapture = aboutFile("is capture", func(_ context.Context, path string, _ struct{}) (bool, error) {
	return parserhook.IsCapture(path), nil
})

// List returns what a folder has, but for hidden files: folders first, by name.
func List(ctx context.Context, folder string) ([]File, error) {
	return askList(ctx, folder, struct{}{})
}

var askList = aboutFile("list", func(_ context.Context, folder string, _ struct{}) ([]File, error) {
	return files.List(folder)
})

// Stat describes one file or folder, whose Name is its absolute path on its host.
func Stat(ctx context.Context, path string) (File, error) { return askStat(ctx, path, struct{}{}) }

var askStat = aboutFile("stat", func(_ context.Context, path string, _ struct{}) (File, error) {
	return files.Stat(path)
})

// ReadSource finds the file of a line anywhere below a folder, as [files.FindSource]
// does. Failing that, it tries the path that the trace gives, on the trace's host.
func ReadSource(ctx context.Context, folder, traceHost string, line producer.Line) (*Source, error) {
	recorded := line.Folder + line.File
	err := fmt.Errorf("the trace does not say where %s is", line.File)
	if folder != "" {
		var source *Source
		source, err = askSource(ctx, folder, recorded)
		if err == nil {
			return source, nil
		}
	}
	if !path.IsAbs(recorded) { // Only such a path cannot be taken for one on another host.
		return nil, err
	}
	if traceHost != "" {
		recorded = traceHost + ":" + recorded
	}
	if source, recordedErr := askRecordedSource(ctx, recorded, struct{}{}); recordedErr == nil {
		return source, nil
	}
	return nil, err
}

var askRecordedSource = aboutFile("recorded source", func(_ context.Context, path string, _ struct{}) (*Source, error) {
	return files.ReadRecordedSource(path)
})

var askSource = aboutFile("source", files.FindSource)

// LoadCfg reads a cfg, which may be on a host.
func LoadCfg(ctx context.Context, path string) (*cfg.File, error) {
	if remote.Host(path) == "" {
		return cfg.Load(path)
	}
	text, err := askCfgText(ctx, path, struct{}{})
	if err != nil {
		return nil, err
	}
	return cfg.Parse(path, strings.NewReader(text))
}

var askCfgText = aboutFile("text", func(_ context.Context, path string, _ struct{}) (string, error) {
	return files.ReadCfg(path)
})

// ReadProfile reads a Cube profile. Nothing closes a profile, and no output is
// one, so its file stays protected for as long as the program runs.
func ReadProfile(ctx context.Context, path string) (*cubex.File, error) {
	release, err := Protect(ctx, path)
	if err != nil {
		return nil, err
	}
	file, err := askCube(ctx, path, struct{}{})
	if err != nil {
		release()
	}
	return file, err
}

var askCube = aboutFile("cube", func(ctx context.Context, path string, _ struct{}) (*cubex.File, error) {
	return cubex.Read(ctx, path)
})

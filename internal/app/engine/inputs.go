package engine

import (
	"context"

	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/internal/base/parserhook"
	"github.com/prvlens/prvlens/internal/base/tracefile"
)

// Protect keeps every output away from the files that a path stands for, until
// release is called. [Open] does so by itself. A command calls Protect to refuse
// an output before it waits for the trace, and for inputs such as a cfg.
func Protect(ctx context.Context, path string) (release func(), _ error) {
	host := remote.Host(path)
	if host == "" {
		return outfile.Protect(inputFiles(path)...), nil
	}
	stamps, err := askStamps(ctx, path, struct{}{})
	if err != nil {
		return nil, err
	}
	for i := range stamps {
		stamps[i].Name = host + ":" + stamps[i].Name
	}
	return outfile.ProtectStamped(stamps), nil
}

var askStamps = aboutFile("stamps", func(_ context.Context, path string, _ struct{}) ([]outfile.Stamp, error) {
	return outfile.Stamps(inputFiles(path)...), nil
})

// inputFiles returns the files of the trace that a local path stands for, or
// else that path alone.
func inputFiles(path string) []string {
	files, err := parserhook.Files(path)
	if err != nil {
		return []string{path}
	}
	return tracefile.WithCompanions(files)
}

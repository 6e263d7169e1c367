package cli

import (
	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/base/outfile"
)

// guardOutputs protects a command's inputs until release is called, and refuses
// the outputs that could not be written then. Writing would refuse them too, but
// only after the long work.
func guardOutputs(cmd *cobra.Command, inputs []string, outputs ...string) (release func(), _ error) {
	var releases []func()
	release = func() {
		for _, releaseOne := range releases {
			releaseOne()
		}
	}
	for _, input := range inputs {
		releaseOne, err := engine.Protect(cmd.Context(), input)
		if err != nil {
			release()
			return nil, fail(err)
		}
		releases = append(releases, releaseOne)
	}
	if err := outfile.Check(outputs...); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

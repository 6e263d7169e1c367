package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
)

// recordThere has the prvlens of another host run the same call of record, in the folder of --in.
func (f *recordFlags) recordThere(cmd *cobra.Command) error {
	switch {
	case remote.Host(f.folder) == "":
		return fmt.Errorf("--in needs a folder on another host, as HOST:FOLDER, not %q", f.folder)
	case f.eachRank:
		return errors.New("--each-rank belongs after the launcher on the host, not with --in")
	}
	var options []string
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed || flag.Name == "in" || flag.Name == "output" {
			return
		}
		value := flag.Value.String()
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			value = strings.Join(list.GetSlice(), ",")
		}
		options = append(options, "--"+flag.Name+"="+value)
	})
	request := engine.Recording{Folder: f.folder, Output: f.output, Options: shellLine(options), Command: shellLine(f.Command)}
	status, err := engine.Record(cmd.Context(), request, cmd.OutOrStdout())
	if err != nil {
		return fail(err)
	}
	if _, err := engine.Stat(cmd.Context(), request.Path()); err == nil {
		cmd.PrintErrln("prvlens: on this machine, open it as", request.Path())
	}
	return withStatus(status, nil)
}

// shellLine returns the line in which sh finds exactly these words.
func shellLine(words []string) string {
	var quoted []string
	for _, word := range words {
		quoted = append(quoted, remote.Quote(word))
	}
	return strings.Join(quoted, " ")
}

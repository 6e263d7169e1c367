package cli

import (
	"errors"
	"io/fs"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/base/store/cache"
)

func cacheCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cache [clear]",
		Short: "Show or clear the indexes of large traces",
		Long: "Show or clear the indexes that make a large trace open at once the second time,\n" +
			"and the results that are kept with them.\n\n" +
			"PRVLENS_CACHE sets their folder, and PRVLENS_CACHE_SIZE its limit, such as 500MB.\n" +
			"Without it, the limit is half of the disk's free room.\n" +
			"An index that is removed is built again when its trace is next opened.",
		ValidArgs: []string{"clear"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
	}
	format := formatFlags(cmd)
	clearFlag := cmd.Flags().Bool("clear", false, "remove all indexes")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		folders, err := surveyCache(*clearFlag || len(args) > 0)
		if err != nil {
			return fail(err)
		}
		if *format == export.JSON {
			return fail(writeJSON(cmd.OutOrStdout(), folders))
		}
		size := func(bytes int64) string { return strconv.FormatInt(bytes, 10) }
		if *format == export.Text {
			size = func(bytes int64) string { return humanize.Bytes(uint64(bytes)) }
		}
		var records [][]string
		for _, f := range folders {
			records = append(records, []string{f.Folder, strconv.Itoa(f.Files), size(f.Size), size(f.Limit)})
		}
		return fail(export.List(cmd.OutOrStdout(), *format, []string{"folder", "files", "size", "limit"}, records))
	}
	return cmd
}

// A cacheFolder is a line of the command's output. Scripts rely on its JSON keys.
type cacheFolder struct {
	Folder string `json:"folder"`
	Files  int    `json:"files"`
	Size   int64  `json:"size"`
	Limit  int64  `json:"limit"`
}

// surveyCache describes the folders that hold indexes.
func surveyCache(clearFirst bool) (folders []cacheFolder, _ error) {
	for _, folder := range cache.Folders() {
		limit, err := folder.Limit()
		if err != nil {
			return nil, err
		}
		if clearFirst {
			if err := folder.Clear(); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
		entries, err := folder.Entries()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		f := cacheFolder{Folder: folder.Path, Files: len(entries), Limit: limit.Bytes}
		for _, e := range entries {
			f.Size += e.Size
		}
		folders = append(folders, f)
	}
	return folders, nil
}

package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/study"
)

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "compare A B",
		Short:   "Compare two runs, or two folders of runs, by function and by wait state",
		Long:    "Compare two runs, or two folders of runs. Runs of one size are repeats, and several sizes are\ncompared one by one.\n\n" + studyHelp + "\n--fail-over checks the whole traces too, unless --focus is given.",
		Example: "  prvlens compare before/ after/ --fail-over 5%",
		Args:    needs("A", "B"),
	}
	flags := addStudyFlags(cmd)
	format := formatFlags(cmd)
	failOver := cmd.Flags().String("fail-over", "", "exit with 1 if B is slower by more than this `percentage`, unless that is within the noise")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		checks := cmd.Flags().Changed("fail-over")
		limit, isPercentage := parsePercentage(*failOver)
		if checks && !isPercentage {
			return fmt.Errorf("--fail-over: %q is not a percentage like 5%%", *failOver)
		}
		a, err := flags.load(cmd, args[0])
		if err != nil {
			return err
		}
		b, err := flags.load(cmd, args[1])
		if err != nil {
			return err
		}
		study.Name(slices.Concat(a, b))
		// A check that scripts rely on keeps its meaning, and the text must agree with it.
		c := study.Compare(a, b, flags.part(*format == export.Text && !checks))
		if err := writeStudy(cmd.OutOrStdout(), *format, c, c.Heading()); err != nil {
			return fail(err)
		}
		if slower := c.Regression(limit / 100); checks && slower != nil {
			return fail(fmt.Errorf("regression: B is %.1f%% slower than A at size %s, which is over %g%%", 100*slower.Change, slower.Size(), limit))
		}
		return nil
	}
	return cmd
}

// parsePercentage reads a number that is not negative, with or without a percent sign.
func parsePercentage(text string) (percent float64, ok bool) {
	percent, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, "%")), 64)
	return percent, err == nil && percent >= 0
}

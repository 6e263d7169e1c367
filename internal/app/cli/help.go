package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// addCommands gives the root its commands, which its help lists by task and in this order.
func addCommands(root *cobra.Command) {
	addGroup := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	addGroup("Look at a trace", infoCommand(), viewsCommand(), tableCommand(), imageCommand())
	addGroup("Find why a run is slow", recordCommand(), diagnoseCommand(), profileCommand(), reportCommand())
	addGroup("Study several runs", scalingCommand(), compareCommand())
	addGroup("Find why a job hangs or crashes", stacksCommand(), debugCommand())
	addGroup("Handle large traces", indexCommand(), cacheCommand(), cutCommand(), convertCommand())
	addGroup("For other programs", paramedirCommand(), serveCommand())
	root.AddCommand(stacksAgentCommand(), debugHelperCommand()) // These are hidden.

	usageOfCommand := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		if cmd == root {
			cmd.Print(rootUsage(root))
			return nil
		}
		// A command's help would be half flags for other hosts, so it leaves those to the root's.
		root.PersistentFlags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = isHostFlag(flag) })
		defer cmd.Print("\nFor the flags that reach other hosts and nodes, see 'prvlens --help'.\n")
		return usageOfCommand(cmd)
	})
}

func init() {
	cobra.EnableCommandSorting = false
}

func isHostFlag(flag *pflag.Flag) bool {
	return strings.HasPrefix(flag.Name, "remote-") || flag.Name == "launch" || flag.Name == "workers"
}

func rootUsage(root *cobra.Command) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Usage:\n  %s\n  prvlens COMMAND\n\nExamples:\n%s\n", root.Use, root.Example)
	for _, group := range root.Groups() {
		fmt.Fprintf(&text, "\n%s:\n", group.Title)
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				fmt.Fprintf(&text, "  %-10s  %s\n", cmd.Name(), cmd.Short)
			}
		}
	}
	var general, forHosts pflag.FlagSet
	root.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if isHostFlag(flag) {
			forHosts.AddFlag(flag)
		} else {
			general.AddFlag(flag)
		}
	})
	fmt.Fprintf(&text, "\nFlags:\n%s", general.FlagUsages())
	fmt.Fprintf(&text, "\nFlags for other hosts and nodes:\n%s", forHosts.FlagUsages())
	text.WriteString("\n'prvlens COMMAND --help' tells more about a command.\n")
	return text.String()
}

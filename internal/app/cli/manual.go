package cli

import "github.com/spf13/cobra"

// Commands returns the program's commands, from which a release makes its man
// pages and completions. That is done there to keep the generator out of the program.
func Commands() *cobra.Command { return newRoot() }

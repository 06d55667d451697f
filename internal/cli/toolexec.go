package cli

import (
	"github.com/spf13/cobra"

	"github.com/ferro/ferro/interp/backend/modules"
)

// toolexecCommand is run by the go command, in place of its compiler, while it builds an import.
func toolexecCommand() *cobra.Command {
	return &cobra.Command{
		Use: modules.ToolexecCommand, Hidden: true, DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error { return modules.Toolexec(args) },
	}
}

// Package cli is ferro's command line. It defines the commands and their flags, and it is the only place that wires the
// shell, the interpreter, the engine and the cluster together.
//
// Each command is a cobra.Command, and Execute lists them all. A command reports a failure by returning an exitError,
// which has the exit status. Any other error counts as bad usage, and gives status 2 and a pointer to --help.
package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/ferro/ferro/internal/termtext"
)

// The exit statuses, besides those of signals and of users' own os.Exit.
const (
	exitFailed = 1
	exitUsage  = 2
)

// exitError ends the process with a status. Any other error of a command is bad usage.
type exitError struct {
	status int
	cause  error // nil if there is nothing more to say
}

func (e exitError) Error() string { return fmt.Sprint("exit status ", e.status) }

// Execute runs the command that args name, and returns the exit status.
func Execute(args []string) int {
	stderr := os.Stderr // the shell may put a pipe in its place
	root := shellCommand()
	root.AddCommand(runCommand(), checkCommand(), testCommand(), formatCommand(), lspCommand(), kernelCommand())
	root.AddCommand(submitCommand(), statusCommand(), logsCommand(), killCommand())
	root.AddCommand(masterCommand(), workerCommand(), historyCommand(), doctorCommand(), tokenCommand())
	root.AddCommand(executorCommand(), driverCommand(), toolexecCommand())
	root.SetArgs(withGoTestFlags(args))
	root.SilenceErrors, root.SilenceUsage = true, true
	cobra.EnableCommandSorting = false

	command, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	exit, ok := errors.AsType[exitError](err)
	if !ok {
		fmt.Fprintf(stderr, "error: %s\nSee '%s --help'.\n", termtext.EscapeLines(err.Error()), command.CommandPath())
		return exitUsage
	}
	if exit.cause != nil {
		fmt.Fprintf(stderr, "error: %s\n", termtext.EscapeLines(exit.cause.Error()))
	}
	return exit.status
}

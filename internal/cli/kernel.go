package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ferro/ferro/shell"
	"github.com/ferro/ferro/shell/jupyter"
)

func kernelCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "kernel",
		Short: "Use ferro in Jupyter",
		Args:  noUnknownCommand,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(kernelInstallCommand(), kernelServeCommand())
	return command
}

func kernelInstallCommand() *cobra.Command {
	var prefix string
	command := &cobra.Command{
		Use:   "install",
		Short: "Register the Jupyter kernel",
		Long:  "Install registers this binary as the Jupyter kernel ferro, for your account or in one environment.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			self, err := os.Executable()
			if err != nil {
				return exitError{exitFailed, err}
			}
			dir, err := jupyter.Install(prefix, []string{self, "kernel", "serve"})
			if err != nil {
				return exitError{exitFailed, fmt.Errorf("cannot install the kernel: %w", err)}
			}
			fmt.Fprintln(command.OutOrStdout(), "installed the kernel ferro in", dir)
			return nil
		},
	}
	command.Flags().StringVar(&prefix, "prefix", "", "install in `DIR`/share/jupyter, as for a conda environment")
	return command
}

func kernelServeCommand() *cobra.Command {
	var flags driverFlags
	command := &cobra.Command{
		Use:   "serve [flags] CONNECTION_FILE",
		Short: "Run the kernel; Jupyter does this",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			kernel, err := jupyter.Listen(args[0])
			if err != nil {
				return exitError{exitUsage, err}
			}
			defer kernel.Close()
			err = drive(&flags, shell.Notebook, kernel.Serve)
			// Only a failure to start has a cause.
			if exit, ok := errors.AsType[exitError](err); ok && exit.cause != nil && exit.status <= exitUsage {
				signal.Reset(syscall.SIGTERM, syscall.SIGHUP) // There is no application to stop first.
				kernel.ServeFailure(exit.cause)
				return exitError{status: exit.status}
			}
			return err
		},
	}
	flags.addTo(command)
	return command
}

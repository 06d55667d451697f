package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/interp/front/hint"
	"github.com/ferro/ferro/shell"
)

func shellCommand() *cobra.Command {
	var flags driverFlags
	var code string
	var wantsVersion bool
	command := &cobra.Command{
		Use:   "ferro",
		Short: "spark-shell for Go",
		Long:  "ferro is spark-shell for Go. With no command it starts the shell, in which :help lists what you can do.",
		Example: `  ferro
  ferro -e 'sc.TextFile("README.md").Count()'
  ferro run --master 'local[4]' words.ferro README.md`,
		Args: noUnknownCommand,
		RunE: func(command *cobra.Command, _ []string) error {
			switch {
			case wantsVersion:
				return printVersion(&flags)
			case command.Flags().Changed("eval"):
				return drive(&flags, shell.Batch, func(sh *shell.Shell) int { return sh.Evaluate(code) })
			}
			return drive(&flags, shell.KindOfInput(), (*shell.Shell).Serve)
		},
	}
	command.Flags().StringVarP(&code, "eval", "e", "", "run `CODE`, print the value of a final expression, and exit")
	flags.addTo(command)
	command.Flags().BoolVar(&wantsVersion, "version", false, "print the version, and whether there is a compiler")
	return command
}

func noUnknownCommand(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, sub := range command.Commands() {
		names = append(names, sub.Name())
	}
	if nearest := hint.Nearest(args[0], names); nearest != "" {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], nearest)
	}
	if strings.ContainsAny(args[0], "./") {
		return fmt.Errorf("unknown command %q; to run a script, write: ferro run %s", args[0], args[0])
	}
	return fmt.Errorf("unknown command %q", args[0])
}

func runCommand() *cobra.Command {
	var flags driverFlags
	command := &cobra.Command{
		Use:   "run [flags] FILE [ARG...]",
		Short: "Run a script",
		Long: "Run checks the whole of a script and then runs it, echoing nothing.\n" +
			"Everything after FILE is the script's: args holds the ARGs, and os.Args is FILE and the ARGs.",
		Args: needsFile,
		RunE: func(_ *cobra.Command, args []string) error {
			return runScript(&flags, args)
		},
	}
	command.Flags().SetInterspersed(false)
	flags.addTo(command)
	return command
}

// runScript runs a script here or submits it, as its deploy mode says. Args are its path and its arguments.
func runScript(flags *driverFlags, args []string) error {
	script, err := shell.ReadFile(args[0])
	if err != nil {
		return exitError{exitUsage, err}
	}
	if interp.OnlyDeclaresTests(script.Code) {
		return exitError{exitUsage, fmt.Errorf("%s only declares tests; to run them, write: ferro test %[1]s", args[0])}
	}
	options, err := flags.load(map[string]string{conf.AppName.Key: filepath.Base(script.Path)})
	if err != nil {
		return err
	}
	if isClusterMode(options.Conf) {
		return submitScript(options, script, args)
	}
	return driveWith(options, shell.Batch, args, func(sh *shell.Shell) int { return sh.RunScript(script) })
}

func checkCommand() *cobra.Command {
	var flags driverFlags
	command := &cobra.Command{
		Use:   "check [flags] FILE...",
		Short: "Check scripts without running them",
		Long:  "Check checks types, captures and literal options, lists what needs the compiler, and runs nothing.",
		Args:  needsFile,
		RunE: func(_ *cobra.Command, paths []string) error {
			options, err := flags.load(nil)
			if err != nil {
				return err
			}
			scripts, err := readFiles(paths)
			if err != nil {
				return err
			}
			return exitError{status: shell.Check(options, scripts)}
		},
	}
	flags.addTo(command)
	return command
}

func needsFile(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New(command.Name() + " needs a FILE")
	}
	return nil
}

func printVersion(flags *driverFlags) error {
	options, err := flags.load(nil)
	if err == nil {
		shell.PrintVersion(os.Stdout, options.Conf)
	}
	return err
}

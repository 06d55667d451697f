package cli

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ferro/ferro/shell"
)

const testSuffix = "_test.ferro"

func testCommand() *cobra.Command {
	var flags driverFlags
	var test shell.TestFlags
	command := &cobra.Command{
		Use:   "test [flags] [PATH...]",
		Short: "Run the tests in *" + testSuffix + " files",
		Long: "Test runs each func TestXxx(t *testing.T), with sc in scope, and reports as go test does.\n" +
			"A folder stands for the *" + testSuffix + " files under it. With no PATH, that is the working folder.",
		RunE: func(_ *cobra.Command, paths []string) error {
			for _, pattern := range strings.Split(test.Run+"/"+test.Skip, "/") {
				if _, err := regexp.Compile(pattern); err != nil {
					return err
				}
			}
			scripts, err := readTests(paths)
			if err != nil {
				return exitError{exitUsage, err}
			}
			return drive(&flags, shell.Batch, func(sh *shell.Shell) int { return sh.Test(scripts, test) })
		},
	}
	command.Flags().StringVar(&test.Run, "run", "", "run only the tests that match `REGEXP`")
	command.Flags().StringVar(&test.Skip, "skip", "", "leave out the tests that match `REGEXP`")
	command.Flags().BoolVarP(&test.Verbose, "verbose", "v", false, "print every test, and what it logs")
	command.Flags().BoolVar(&test.Short, "short", false, "make testing.Short true")
	command.Flags().BoolVar(&test.FailFast, "failfast", false, "start no test after one has failed")
	flags.addTo(command)
	return command
}

// withGoTestFlags lets ferro test take -run as go test does. It would otherwise be read as -r -u -n.
func withGoTestFlags(args []string) []string {
	if len(args) == 0 || args[0] != "test" {
		return args
	}
	args = slices.Clone(args)
	for i, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); slices.Contains([]string{"-run", "-skip", "-short", "-failfast"}, name) {
			args[i] = "-" + arg
		}
	}
	return args
}

func readTests(roots []string) (scripts []shell.File, err error) {
	if len(roots) == 0 {
		roots = []string{"."}
	}
	for _, root := range roots {
		root = filepath.Clean(strings.TrimSuffix(root, "..."))
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && path != root && isIgnored(entry.Name()):
				return fs.SkipDir
			case entry.IsDir() || path != root && !strings.HasSuffix(path, testSuffix):
				return nil
			}
			script, err := shell.ReadFile(path)
			scripts = append(scripts, script)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if len(scripts) == 0 {
		return nil, errors.New("there is no *" + testSuffix + " file in " + strings.Join(roots, ", "))
	}
	return scripts, nil
}

// isIgnored follows the go command.
func isIgnored(folder string) bool {
	return folder == "testdata" || folder == "vendor" || folder[0] == '.' || folder[0] == '_'
}

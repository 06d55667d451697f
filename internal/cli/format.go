package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/front/syntax"
)

// formatter is one run of ferro fmt.
type formatter struct {
	write, list bool
	failed      bool
}

func formatCommand() *cobra.Command {
	var f formatter
	command := &cobra.Command{
		Use:   "fmt [-w] [-l] [FILE...]",
		Short: "Format scripts, as gofmt formats Go",
		Long: "Fmt prints each FILE formatted. A folder stands for the .ferro files under it.\n" +
			"With no FILE it formats standard input.",
		RunE: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 && f.write {
				return errors.New("-w needs a FILE")
			}
			if len(paths) == 0 {
				f.report(f.formatInput())
			}
			for _, path := range paths {
				f.report(f.formatTree(path))
			}
			if f.failed {
				return exitError{status: exitUsage} // gofmt's status for a syntax error
			}
			return nil
		},
	}
	command.Flags().BoolVarP(&f.write, "write", "w", false, "rewrite the files in place of printing them")
	command.Flags().BoolVarP(&f.list, "list", "l", false, "list the files that are not formatted")
	return command
}

// report goes on after a bad file, so that one run shows them all.
func (f *formatter) report(err error) {
	if err == nil {
		return
	}
	f.failed = true
	place := "error"
	if located, ok := errors.AsType[*source.Error](err); ok && located.Pos.IsValid() {
		place = located.Pos.String()
	}
	fmt.Fprintln(os.Stderr, termtext.Escape(place+": "+err.Error()))
}

func (f *formatter) formatInput() error {
	content, err := io.ReadAll(io.LimitReader(os.Stdin, syntax.MaxSize+1))
	if err != nil {
		return err
	}
	return f.format("<standard input>", string(content))
}

func (f *formatter) formatTree(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path != root && filepath.Ext(path) != ".ferro" {
			return err
		}
		content, err := os.ReadFile(path)
		if err == nil {
			err = f.format(path, string(content))
		}
		f.report(err)
		return nil
	})
}

func (f *formatter) format(path, content string) error {
	formatted, err := syntax.Format(new(source.Set).Add(path, content))
	if located, ok := errors.AsType[*source.Error](err); ok {
		located.Pos.Filename = path
	}
	switch {
	case err != nil:
		return err
	case !f.list && !f.write:
		_, err = fmt.Print(formatted)
		return err
	case formatted == content:
		return nil
	case f.list:
		fmt.Println(termtext.Escape(path))
	}
	if f.write {
		return replaceFile(path, formatted)
	}
	return nil
}

// replaceFile renames a new file over the old one, so that a full disk cannot cut a script short.
func replaceFile(path, content string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	old, err := os.Stat(path)
	if err != nil {
		return err
	}
	staged, err := os.CreateTemp(filepath.Dir(path), ".ferro-fmt-")
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	_, err = staged.WriteString(content)
	if err := errors.Join(err, staged.Chmod(old.Mode()), staged.Close()); err != nil {
		return err
	}
	return os.Rename(staged.Name(), path)
}

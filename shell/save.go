package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/ferro/ferro/core/units"
	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/shell/script"
)

func (sh *Shell) save(_ context.Context, argument string) error {
	cells := sh.succeededCells()
	if len(cells) == 0 {
		return errors.New("there is no cell to save")
	}
	outlined, err := sh.outline(cells)
	if err != nil {
		return err
	}
	code, warnings, err := script.Join(outlined)
	if err != nil {
		return err
	}
	path := expandPath(argument)
	code = script.Relocate(code, filepath.Dir(path), sh.session.Directives())
	if err := os.WriteFile(path, []byte(code), 0o666); err != nil {
		return err
	}
	sh.err.print(fmt.Sprintf("saved %s to %s", units.Plural(len(cells), "cell"), path))
	for _, warning := range warnings {
		sh.err.warn("%s", warning)
	}
	if _, ok := checkScript(interp.Options{Conf: sh.options.Conf}, nil, File{path, code}, sh.err); !ok {
		sh.err.warn("that must be mended by hand before the script runs")
	}
	return nil
}

// outline checks the included files and the cells again, to learn which of their statements gave results.
func (sh *Shell) outline(cells []cell) (outlined []script.Cell, err error) {
	session := interp.New(interp.Options{Conf: sh.options.Conf, Stderr: io.Discard})
	defer session.Close()
	var included []cell
	for _, file := range sh.options.Includes {
		code := script.AnchorImports(file.Code, filepath.Dir(file.Path))
		included = append(included, cell{code: code, mode: interp.Include})
	}
	for _, c := range append(included, cells...) {
		results, err := session.Outline("cell", c.code, c.mode)
		if err != nil {
			// Its place means nothing to the shell's own session, so only the words are kept.
			return nil, errors.New("the cells do not check in order: " + err.Error())
		}
		next := script.Cell{Code: c.code}
		for _, result := range results {
			next.Results = append(next.Results, script.Result(result))
		}
		outlined = append(outlined, next)
	}
	return outlined, nil
}

package shell

import (
	"context"
	"go/ast"
	"go/build"
	"go/doc"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/interp/front/syntax"
)

// require runs the directive that a script would have as a cell, so that :replay and :save keep it.
func (sh *Shell) require(ctx context.Context, query string) error {
	directive, err := sh.session.Resolve(ctx, query)
	if err != nil {
		return err
	}
	if _, err := sh.run(ctx, sh.nextCellName(), directive, interp.Cell); err != nil {
		return err
	}
	sh.err.say("required%s", strings.TrimPrefix(directive, syntax.RequireDirective))
	return nil
}

func (sh *Shell) reload(ctx context.Context, _ string) error {
	changed, err := sh.session.Reload(ctx)
	switch {
	case err != nil:
		return err
	case len(changed) == 0:
		sh.err.say("nothing that is imported has changed")
	default:
		sh.err.say("reloaded %s; what was made earlier keeps the old code", strings.Join(changed, ", "))
	}
	return nil
}

// docComments reads the sources in dir, and returns their comments by the names that they describe. The package's own
// is under "".
func docComments(dir string) map[string]string {
	fset := token.NewFileSet()
	var files []*ast.File
	listed, err := build.ImportDir(dir, 0)
	if err != nil {
		return nil
	}
	for _, name := range slices.Concat(listed.GoFiles, listed.CgoFiles) {
		if file, err := parser.ParseFile(fset, filepath.Join(dir, name), nil, parser.ParseComments); err == nil {
			files = append(files, file)
		}
	}
	pkg, err := doc.NewFromFiles(fset, files, "")
	if err != nil {
		return nil
	}
	comments := map[string]string{"": pkg.Synopsis(pkg.Doc)}
	add := func(functions []*doc.Func, values ...[]*doc.Value) {
		for _, function := range functions {
			comments[function.Name] = function.Doc
		}
		for _, group := range slices.Concat(values...) {
			for _, name := range group.Names {
				comments[name] = group.Doc
			}
		}
	}
	add(pkg.Funcs, pkg.Consts, pkg.Vars)
	for _, t := range pkg.Types {
		comments[t.Name] = t.Doc
		add(t.Funcs, t.Consts, t.Vars)
	}
	return comments
}

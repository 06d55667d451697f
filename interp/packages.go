package interp

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ferro/ferro/interp/backend/modules"
	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/hint"
	"github.com/ferro/ferro/interp/front/imports"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/front/stdlib"
	"github.com/ferro/ferro/interp/front/syntax"
)

// packages is what a session has imported from modules.
type packages struct {
	mu       sync.Mutex // Is held throughout a build.
	resolver *modules.Resolver
	pending  []string // The entries of ferro.packages, until the first import.

	imported map[string]importedPackage // By import path. The session's mutex guards it.
}

type importedPackage struct {
	modules.Package
	from string // The folder whose go.mod provided it.
}

// importPackage is how the checker finds a package by the path that the user typed. The session is locked.
func (s *Session) importPackage(path string) (*types.Package, error) {
	if pkg, found := s.packages.imported[path]; found {
		return imports.Import(pkg.LinkPath)
	}
	return stdlib.Import(path)
}

// Package returns the package that a name stands for, or nil.
func (s *Session) Package(name string) *types.Package {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := api.AutoImports()[name]
	if symbol := s.scope.Names[name]; symbol != nil && symbol.Kind == decl.Import {
		path = symbol.Path
	}
	if name == api.AggregatesName && s.scope.Names[name] == nil {
		return api.Aggregates()
	}
	pkg, _ := imports.Import(path)
	return pkg
}

// requireAll notes the modules that a text's directives name.
func (s *Session) requireAll(ctx context.Context, text *importer) error {
	for _, directive := range text.requirements {
		if err := s.require(ctx, directive.Argument); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			return s.errorIn(text, directive.Pos, err.Error(), "")
		}
	}
	return nil
}

func (s *Session) require(ctx context.Context, texts ...string) error {
	if s.bundle != nil { // Its packages have been built.
		return nil
	}
	p := &s.packages
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, text := range slices.Concat(p.pending, texts) {
		wanted, err := modules.ParseRequirement(text)
		if err == nil {
			err = p.resolver.Require(ctx, wanted)
		}
		if err != nil {
			return fmt.Errorf("cannot require %s: %w", text, err)
		}
	}
	p.pending = nil
	return nil
}

// Resolve finds the version of a module that PATH or PATH@VERSION means, and returns the directive that requires it.
func (s *Session) Resolve(ctx context.Context, query string) (directive string, err error) {
	wanted, err := modules.ParseRequirement(query)
	if err == nil {
		wanted, err = s.packages.resolver.Resolve(ctx, wanted)
	}
	if err != nil {
		return "", fmt.Errorf("cannot require %s: %w", query, err)
	}
	return directiveFor(wanted), nil
}

func directiveFor(r modules.Requirement) string {
	return fmt.Sprintf("%s %s %s", syntax.RequireDirective, r.Path, r.Version)
}

// Directives returns the lines that require, at the versions in use, each module that has been required or that a
// published package has been imported from.
func (s *Session) Directives() (lines []string) {
	s.packages.mu.Lock()
	defer s.packages.mu.Unlock()
	for _, module := range s.packages.resolver.Versions(s.importedPaths()) {
		lines = append(lines, directiveFor(module))
	}
	return lines
}

// SuggestImports lists paths outside the standard library that may complete an import at the prompt.
func (s *Session) SuggestImports(typed string) []string {
	s.packages.mu.Lock()
	defer s.packages.mu.Unlock()
	return s.packages.resolver.Suggest(".", typed)
}

// SourceDir returns the folder of a package that has been imported from a module, or "".
func (s *Session) SourceDir(pkg *types.Package) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if imported := s.packages.imported[abi.Unmark(pkg.Path())]; !imported.Standard {
		return imported.Dir
	}
	return ""
}

// importedPaths lists the packages that have had to be built.
func (s *Session) importedPaths() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.packages.imported))
}

// needsBuild reports whether an import is of a package that is neither linked into ferro nor imported already.
func (s *Session) needsBuild(spec *ast.ImportSpec) bool {
	path := syntax.ImportPath(spec)
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, found := s.packages.imported[path]; found || syntax.IsScript(path) {
		return false
	}
	if _, err := stdlib.Import(path); err != nil {
		return true
	}
	// A blank import, such as that of image/png, is there for its initialiser, and no unit would mention it.
	return spec.Name != nil && spec.Name.Name == "_" && path != "unsafe" && path != "embed"
}

func (s *Session) importPackages(ctx context.Context, text *importer, purpose purpose) error {
	var specs []*ast.ImportSpec
	var paths []string
	for _, spec := range text.specs {
		if path := syntax.ImportPath(spec); s.needsBuild(spec) && !slices.Contains(paths, path) {
			specs, paths = append(specs, spec), append(paths, path)
		}
	}
	if len(specs) == 0 {
		return nil
	}
	dir, _ := filepath.Abs(text.dir)
	err := s.require(ctx)
	if err == nil {
		err = s.buildPackages(ctx, dir, paths, purpose)
	}
	if err == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	spec, advice := specs[0], ""
	if failure, ok := errors.AsType[*modules.ImportError](err); ok {
		advice = failure.Hint
		if i := slices.Index(paths, failure.Path); i >= 0 {
			spec, paths = specs[i], paths[i:i+1]
		}
		if first, _, _ := strings.Cut(failure.Path, "/"); failure.IsNotProvided && !strings.Contains(first, ".") {
			err, advice = errors.New("it is neither in the standard library nor in a module in use"), nearestStandard(paths[0])
		}
	}
	return s.errorIn(text, text.fset.Position(spec.Path.Pos()),
		fmt.Sprintf(`cannot import "%s": %v`, strings.Join(paths, `", "`), err), advice)
}

func nearestStandard(path string) string {
	if nearest := hint.Nearest(path, stdlib.Paths()); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return `to use the declarations of a script, import it by its file: import "./lib.ferro"`
}

// buildPackages builds packages, loads them if the text is going to run, and lets later cells import them.
func (s *Session) buildPackages(ctx context.Context, dir string, paths []string, purpose purpose) error {
	p := &s.packages
	p.mu.Lock()
	defer p.mu.Unlock()
	library, err := s.buildLibrary(ctx, dir, paths, purpose)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	p.add(library, dir, paths)
	return nil
}

func (s *Session) buildLibrary(
	ctx context.Context, dir string, paths []string, purpose purpose,
) (*modules.Library, error) {
	library, err := s.findLibrary(ctx, dir, paths)
	if err == nil && purpose == toRun {
		// An initialiser cannot be interrupted, and Ctrl-C must still give the prompt back.
		_, err = until(ctx, func() (struct{}, error) { return struct{}{}, s.loader.LoadLibrary(ctx, library) })
	}
	if err != nil {
		return nil, err
	}
	s.packages.resolver.Use(library)
	return library, nil
}

func (p *packages) add(library *modules.Library, dir string, paths []string) {
	for _, pkg := range library.Packages {
		if slices.Contains(paths, pkg.Path) {
			p.imported[pkg.Path] = importedPackage{pkg, dir}
		}
	}
}

// Reload takes the edits that have been made to imported packages and scripts, and lists those that changed.
func (s *Session) Reload(ctx context.Context) (changed []string, err error) {
	changed, err = s.reloadPackages(ctx)
	if err != nil {
		if failure, ok := errors.AsType[*modules.ImportError](err); ok {
			err = &source.Error{Message: failure.Cause, Hint: failure.Hint}
		}
		return nil, err
	}
	scripts, err := s.reloadScripts(ctx)
	return append(changed, scripts...), err
}

// reloadPackages builds the imported packages again, and has their names stand for the new ones. If it fails, nothing
// has changed.
func (s *Session) reloadPackages(ctx context.Context) (changed []string, err error) {
	p := &s.packages
	p.mu.Lock()
	defer p.mu.Unlock()
	s.mu.Lock()
	pathsByDir := map[string][]string{}
	for path, pkg := range p.imported {
		pathsByDir[pkg.from] = append(pathsByDir[pkg.from], path)
	}
	s.mu.Unlock()
	undo := p.resolver.Forget()
	libraries := map[string]*modules.Library{}
	for _, dir := range slices.Sorted(maps.Keys(pathsByDir)) {
		libraries[dir], err = s.buildLibrary(ctx, dir, pathsByDir[dir], toRun)
		if err != nil {
			undo()
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	before := maps.Clone(p.imported)
	for dir, library := range libraries {
		p.add(library, dir, pathsByDir[dir])
	}
	for _, path := range slices.Sorted(maps.Keys(before)) {
		if before[path].LinkPath != p.imported[path].LinkPath {
			changed = append(changed, path)
		}
	}
	for name, symbol := range s.scope.Names {
		if path := abi.Unmark(symbol.Path); symbol.Kind == decl.Import && slices.Contains(changed, path) {
			s.scope.Names[name] = s.table.Import(symbol.Name, p.imported[path].LinkPath)
		}
	}
	return changed, nil
}

// Package modules builds the packages that cells import from Go modules.
//
// The go command does all the resolving, downloading and compiling, so go.mod, go.work, vendor folders, replace
// directives, cgo, assembly and embed work as they do anywhere. The result of one import is a Library: the compiled
// archives, their types, and the source of a plugin that holds them all and a table of their exported names.
//
// A process can hold only one package of a given path. So a package is compiled under a link path with a prefix if
// ferro itself links its module, or if the process already has other code under its path, as it does after a reload.
// All others keep their own paths.
//
// These hold throughout:
//   - The user's go.mod, go.sum, go.work and go.work.sum are never written. Where the go command might write, it is
//     given copies.
//   - A module is downloaded only if the project or a Requirement names it, or something that they name needs it.
//   - Within a process, one link path always stands for the same code, dependencies included.
//   - The packages of one Resolver are one consistent set until it is told to Forget them.
package modules

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/backend/plugin"
	"github.com/ferro/ferro/interp/front/imports"
	"github.com/ferro/ferro/interp/front/stdlib"
)

// Library is some imported packages and all that they depend on, compiled.
type Library struct {
	Packages []Package // with each after its dependencies
	Exports  []imports.Export
	Source   string // of the plugin, which is a unit that exports TablesName
}

// Package is one compiled package.
type Package struct {
	Path     string
	LinkPath string
	Archive  string // its compiled form, in the go command's cache
	Dir      string
	Imports  []string

	Standard bool
	Module   Requirement // empty unless its code is that of a published version

	Content string // a digest of its own sources
	Digest  string // a digest of those and of its dependencies
	HasC    bool
	HasCXX  bool

	goFiles []string // only while it is being built
}

// Resolver builds the imports of one shell. It is not safe for concurrent use.
type Resolver struct {
	compiler     *plugin.Compiler
	notify       func(string)
	requirements []Requirement
	inUse        map[string]Package // by import path
}

// NewResolver does no I/O. notify is told of the progress of slow builds, and may be nil.
func NewResolver(compiler *plugin.Compiler, notify func(string)) *Resolver {
	if notify == nil {
		notify = func(string) {}
	}
	return &Resolver{compiler: compiler, notify: notify, inUse: map[string]Package{}}
}

// Build compiles packages as the project around dir provides them, and makes their types and archives known to the
// checker and the compiler. It loads no code. An error about one of the paths is an *ImportError.
func (r *Resolver) Build(ctx context.Context, dir string, paths []string) (*Library, error) {
	var p project
	if i := slices.IndexFunc(paths, isOutsideStandardLibrary); i >= 0 {
		p = findProject(dir)
		if p.dir == "" && len(r.requirements) == 0 {
			return nil, notProvided(paths[i], p)
		}
	}
	if _, missing := r.compiler.Available(); missing != nil {
		return nil, fmt.Errorf("this package needs the Go compiler: %w", missing)
	}
	process.Lock()
	defer process.Unlock()
	library, err := r.cachedOrBuilt(ctx, p, slices.Sorted(slices.Values(paths)))
	if err != nil {
		return nil, withRemedy(err)
	}
	process.reserve(library.Packages)
	archives := map[string]string{}
	for _, pkg := range library.Packages {
		archives[pkg.LinkPath] = pkg.Archive
		if pkg.HasCXX {
			plugin.LinkWithCXX()
		}
	}
	plugin.AddArchives(archives)
	imports.Add(library.Exports)
	return library, nil
}

func (r *Resolver) cachedOrBuilt(ctx context.Context, p project, paths []string) (*Library, error) {
	key := r.manifestKey(p, paths)
	if library := r.readManifest(key); library != nil && process.agreesWith(library.Packages) {
		return library, r.checkCompatible(library.Packages)
	}
	b, err := r.startBuild(ctx)
	if err != nil {
		return nil, err
	}
	defer b.tool.Close()
	library, err := b.run(ctx, p, paths)
	if err != nil {
		return nil, err
	}
	return library, r.writeManifest(key, manifest{library, b.stamps})
}

// Use records that the shell has imported a library, so that later ones must agree with it.
func (r *Resolver) Use(library *Library) {
	for _, pkg := range library.Packages {
		r.inUse[pkg.Path] = pkg
	}
}

// Forget lets later builds differ from the packages in use. The function that it returns undoes that.
func (r *Resolver) Forget() (undo func()) {
	before := maps.Clone(r.inUse)
	clear(r.inUse)
	return func() { r.inUse = before }
}

// checkCompatible refuses packages that would give the shell two copies of one type, sentinel error or registry.
func (r *Resolver) checkCompatible(packages []Package) error {
	for _, pkg := range packages {
		if err := process.checkC(pkg); err != nil {
			return err
		}
		old, found := r.inUse[pkg.Path]
		if !found || old.Digest == pkg.Digest {
			continue
		}
		change := "has changed since it was imported"
		if old.Module != pkg.Module && old.Module.Version != "" && pkg.Module.Version != "" {
			change = fmt.Sprintf("was imported at %s and is now needed at %s", old.Module.Version, pkg.Module.Version)
		}
		return &ImportError{Cause: "it uses " + pkg.Path + ", which " + change, Hint: "enter :reload, and import it again"}
	}
	return nil
}

// ImportError says why a package cannot be imported.
type ImportError struct {
	Path  string // empty if the fault is not with one package
	Cause string
	Hint  string

	IsNotProvided bool // no module in use has the package
}

func (e *ImportError) Error() string { return e.Cause }

// withRemedy adds what the go command cannot know to its complaint that it is too old.
func withRemedy(err error) error {
	if strings.Contains(err.Error(), "GOTOOLCHAIN=local") {
		return &ImportError{
			Cause: err.Error(), Hint: "packages are built with the Go that built ferro; install ferro again with a later one",
		}
	}
	return err
}

func notProvided(path string, p project) *ImportError {
	failure := &ImportError{Path: path, Cause: "no module that has been named provides it", IsNotProvided: true}
	failure.Hint = fmt.Sprintf("at the prompt, enter :require %s; in a script, add the line //ferro:require %[1]s latest",
		likelyModule(path))
	if p.modFile != "" {
		failure.Cause = p.modFile + " requires no module that provides it"
		failure.Hint = fmt.Sprintf("run go get %s in its folder; or %s", path, failure.Hint)
	}
	return failure
}

func isOutsideStandardLibrary(path string) bool {
	_, err := stdlib.Import(path)
	return err != nil
}

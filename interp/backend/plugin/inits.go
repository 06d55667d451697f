package plugin

import (
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/imports"
	"github.com/ferro/ferro/interp/internal/goruntime"
)

// When a plugin is loaded, the runtime runs the initialisation task that is named for the plugin's path. A unit is
// package main, so by itself it has no such task and initialises nothing. Where it must, it imports a package that
// holds only imports, and that package's task is given the plugin's name.

// importsOf lists a unit's imports, and those of them that its plugin must initialise. Those of modules are left to
// their library, which imports them with a blank name.
func importsOf(source string) (all, toInitialise []string) {
	file, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.ImportsOnly)
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		all = append(all, path)
		isBlank := spec.Name != nil && spec.Name.Name == "_"
		if isBlank || !imports.IsFromModule(path) && !isInitialised(path) {
			toInitialise = append(toInitialise, path)
		}
	}
	if toInitialise == nil {
		return all, nil
	}
	// Unless it sees package plugin, the linker drops the initialiser of each map that this plugin does not use. A
	// package is initialised only once, so a later plugin would find the map empty.
	return append(all, "plugin"), append(slices.Clip(toInitialise), "plugin")
}

// isInitialised reports whether a package is one that most units import, and that the binary is known to have. Its
// initialiser would only make the plugin slower to link.
func isInitialised(path string) bool {
	return slices.Contains([]string{"unsafe", "io", "log", "sync/atomic"}, path) ||
		slices.Contains(slices.Collect(maps.Values(api.AutoImports())), path)
}

// initsArchive is the compiled form of the package that holds the imports to initialise.
const initsArchive = "inits.a"

// initsPath is as long as the plugin's path, so that one can take the place of the other in an object file.
func initsPath(pluginPath string) string { return "init" + pluginPath[len("init"):] }

func (w *workspace) compileInits(ctx context.Context, pluginPath string, paths, flags []string) error {
	source := []byte("package inits\n")
	for _, path := range paths {
		source = fmt.Appendf(source, "import _ %q\n", path)
	}
	if err := os.WriteFile(filepath.Join(w.dir, "inits.go"), source, 0o600); err != nil {
		return err
	}
	own := initsPath(pluginPath)
	args := slices.Concat([]string{"-p", own, "-dynlink", "-o", initsArchive}, flags, []string{"inits.go"})
	if _, err := w.run(ctx, atOnce, w.tools.tool("compile"), args...); err != nil {
		return err
	}
	archive, err := os.ReadFile(filepath.Join(w.dir, initsArchive))
	if err != nil {
		return err
	}
	archive, err = goruntime.RenameInitTask(archive, own, pluginPath)
	if err != nil {
		return fmt.Errorf("%w. %s", err, goruntime.Remedy())
	}
	return os.WriteFile(filepath.Join(w.dir, initsArchive), archive, 0o600)
}

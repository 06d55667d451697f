package plugin

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ferro/ferro/interp/front/imports"
)

// This file is what package modules needs of the compiler, and what units need of the packages that it has built.

// archives holds the compiled form of each package of a module, and of its dependencies, by link path.
var archives = struct {
	sync.Mutex
	files map[string]string
}{files: map[string]string{}}

// AddArchives lets units import packages that the go command has compiled. files holds their archives by link path.
func AddArchives(files map[string]string) {
	archives.Lock()
	defer archives.Unlock()
	maps.Copy(archives.files, files)
}

var needsCXX atomic.Bool

// LinkWithCXX links later plugins with the C++ library, as the go command does for a package that has C++ files.
func LinkWithCXX() { needsCXX.Store(true) }

// cxxLibrary returns a space and the system linker's flag for the C++ library, or nothing.
func cxxLibrary() string {
	switch {
	case !needsCXX.Load():
		return ""
	case runtime.GOOS == "darwin":
		return " -lc++"
	}
	return " -lstdc++"
}

// archiveLines lists the archives of packages in the form of the compiler's -importcfg.
func archiveLines(paths []string) string {
	archives.Lock()
	defer archives.Unlock()
	var lines strings.Builder
	for _, path := range paths {
		if file := archives.files[path]; file != "" {
			fmt.Fprintf(&lines, "packagefile %s=%s\n", path, file)
		}
	}
	return lines.String()
}

func archivedPaths() []string {
	archives.Lock()
	defer archives.Unlock()
	return slices.Collect(maps.Keys(archives.files))
}

// pluginName names a unit's plugin in the cache. Go names an archive for its content, which covers that of its
// dependencies, so an edit to any package that the unit reaches gives another name.
func pluginName(source string) string {
	imported, _ := importsOf(source)
	fromModules := slices.DeleteFunc(imported, func(path string) bool { return !imports.IsFromModule(path) })
	return fileName(source+archiveLines(fromModules), pluginSuffix)
}

// IsArchiveFresh reports whether a file of Go's build cache exists and is in no danger of being trimmed.
func IsArchiveFresh(file string) bool {
	info, err := os.Stat(file)
	return err == nil && time.Since(info.ModTime()) <= relistAfter
}

// ReadManifest returns what WriteManifest kept under the same key, or nil.
func (c *Compiler) ReadManifest(key string) []byte {
	return c.cache.read(fileName(key, manifestSuffix))
}

// WriteManifest keeps the description of a build of modules in the cache, if it can.
func (c *Compiler) WriteManifest(key string, content []byte) {
	_ = c.cache.write(fileName(key, manifestSuffix), content) // At worst the go command is asked again.
}

// Go is the go command of the release that built this binary, with a scratch folder.
type Go struct{ w *workspace }

// StartGo fetches the toolchain if need be. The caller closes the result.
func (c *Compiler) StartGo(ctx context.Context) (Go, error) {
	c.need()
	w, err := c.newWorkspace(ctx)
	return Go{w}, err
}

// Scratch returns a folder that lasts until Close.
func (g Go) Scratch() string { return g.w.dir }

// Close removes the scratch folder.
func (g Go) Close() { g.w.close() }

// BuildFlags returns the flags with which a package must be compiled to be loaded by this binary.
func (Go) BuildFlags() []string { return slices.Clone(settings().flags) }

// Command returns a go command that ctx can kill, and whose environment suits this binary.
func (g Go) Command(ctx context.Context, args ...string) *exec.Cmd {
	return command(ctx, g.w.dir, g.w.env, filepath.Join(g.w.tools.root, "bin", "go"), args...)
}

package plugin

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/internal/goruntime"
)

// build runs the compiler and the linker itself. That is quicker than go build, and it lets every unit be package
// main, so that a type has one identity in all plugins and %T prints what Go would.
func (c *Compiler) build(ctx context.Context, source string, kept listPolicy) ([]byte, error) {
	w, err := c.newWorkspace(ctx)
	if err != nil {
		return nil, err
	}
	defer w.close()
	imported, toInitialise := importsOf(source)
	importcfg, err := c.importConfig(ctx, w, imported, kept, atOnce)
	if err != nil {
		return nil, err
	}
	// The runtime looks a plugin's symbols up under the plugin's path, so the entry is renamed to match.
	pluginPath := "unit" + fileName(source, "")
	source = strings.Replace(source, abi.Interpreted, abi.Compiled, 1)
	source = strings.ReplaceAll(source, abi.CompiledOnly, "")
	if toInitialise != nil {
		importcfg += fmt.Sprintf("packagefile %s=%s\n", initsPath(pluginPath), initsArchive)
		clause := fmt.Sprintf("package main; import _ %q\n", initsPath(pluginPath))
		source = strings.Replace(source, "package main\n", clause, 1)
	}
	for file, content := range map[string]string{
		"unit.go":   fmt.Sprintf("%s\n//go:linkname %s %s.%[2]s\n", source, abi.EntryName, pluginPath),
		"importcfg": importcfg,
		"symbols":   "{ local: main.*; };",
	} {
		if err := os.WriteFile(filepath.Join(w.dir, file), []byte(content), 0o600); err != nil {
			return nil, err
		}
	}
	common := []string{"-importcfg", "importcfg"}
	if settings().race {
		common = append(common, "-race")
	}
	if toInitialise != nil {
		if err := w.compileInits(ctx, pluginPath, toInitialise, common); err != nil {
			return nil, err
		}
	}
	compile := append([]string{
		"-p", "main", "-lang", goruntime.Language(), "-dynlink", "-dwarf=false", "-d=checkptr=0", "-o", "unit.a",
	}, common...)
	if _, err := w.run(ctx, atOnce, w.tools.tool("compile"), append(compile, "unit.go")...); err != nil {
		return nil, err
	}
	if err := unmarkTypeNames(filepath.Join(w.dir, "unit.a")); err != nil {
		return nil, err
	}
	link := append([]string{
		"-buildmode=plugin", "-pluginpath", pluginPath, "-s", "-w", "-tmpdir", ".",
		"-extld", w.tools.cc, "-extldflags", hideSymbols() + cxxLibrary(), "-o", "unit.so",
	}, common...)
	if _, err := w.run(ctx, atOnce, w.tools.tool("link"), append(link, "unit.a")...); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(w.dir, "unit.so"))
}

// unmarkTypeNames rewrites an object file so that reflection sees types and embedded fields under the names that the
// user typed.
func unmarkTypeNames(path string) error {
	archive, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := goruntime.RenameTypes(archive, abi.Unmark); err != nil {
		return fmt.Errorf("%w. %s", err, goruntime.Remedy())
	}
	return os.WriteFile(path, archive, 0o600)
}

// hideSymbols returns the system linker's flag that keeps a unit's functions and variables private to its plugin.
// Only its types meet those of other units.
func hideSymbols() string {
	if runtime.GOOS == "darwin" {
		return "-Wl,-unexported_symbol,_main.*"
	}
	return "-Wl,--version-script=symbols"
}

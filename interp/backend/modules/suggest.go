package modules

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
)

// Suggest lists import paths that may complete what has been typed, without running the go command. They are the
// modules that have been named, and the folders of the project around dir that are one step further than typed.
func (r *Resolver) Suggest(dir, typed string) (paths []string) {
	for _, required := range r.requirements {
		paths = append(paths, required.Path)
	}
	for path, pkg := range r.inUse {
		if !pkg.Standard && !strings.Contains(path, "/internal") {
			paths = append(paths, path)
		}
	}
	p := findProject(dir)
	mod, err := parseFile(p.modFile, modfile.Parse)
	if err != nil || mod.Module == nil {
		return paths
	}
	for _, required := range mod.Require {
		if !required.Indirect {
			paths = append(paths, required.Mod.Path)
		}
	}
	own := mod.Module.Mod.Path
	if !strings.HasPrefix(typed, own+"/") {
		return append(paths, own)
	}
	parent := typed[:strings.LastIndex(typed, "/")+1]
	entries, _ := os.ReadDir(filepath.Join(p.dir, parent[len(own):]))
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, parent+entry.Name())
		}
	}
	return paths
}

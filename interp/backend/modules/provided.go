package modules

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// checkProvided makes sure that the modules in use have the packages. Once it may change go.mod, the go command would
// look on the network for any that they lack.
func (b *build) checkProvided(ctx context.Context, p project, paths []string) error {
	dirs, err := b.candidateModules(ctx, paths)
	if err != nil {
		return err
	}
	for _, path := range paths {
		isFound := !isOutsideStandardLibrary(path)
		for module, dir := range dirs {
			isFound = isFound || isIn(path, module) && hasGoFiles(filepath.Join(dir, path[len(module):]))
		}
		if !isFound {
			return b.notFound(path, p)
		}
	}
	return nil
}

// candidateModules downloads the modules in use that could hold one of the packages, and returns their folders by path.
func (b *build) candidateModules(ctx context.Context, paths []string) (map[string]string, error) {
	graph, err := b.goCommand(ctx, nil, "mod", "graph")
	if err != nil {
		return nil, err
	}
	dirs := map[string]string{}
	for node := range strings.FieldsSeq(string(graph)) {
		module, _, _ := strings.Cut(node, "@")
		if module != "go" && slices.ContainsFunc(paths, func(path string) bool { return isIn(path, module) }) {
			dirs[module] = ""
		}
	}
	if len(dirs) == 0 {
		return nil, nil
	}
	modules := slices.Collect(maps.Keys(dirs))
	if _, err := b.goCommand(ctx, nil, append([]string{"mod", "download"}, modules...)...); err != nil {
		return nil, err
	}
	listed, err := b.goCommand(ctx, nil, append([]string{"list", "-m", "-f", "{{.Path}} {{.Dir}}"}, modules...)...)
	for line := range strings.Lines(string(listed)) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		dirs[module] = dir
	}
	return dirs, err
}

func hasGoFiles(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return filepath.Ext(entry.Name()) == ".go" })
}

// isIn reports whether a module could hold a package, to judge by their paths.
func isIn(path, module string) bool { return path == module || strings.HasPrefix(path, module+"/") }

// lacksModule reports whether an error of the go command says that no module in use has a package.
func lacksModule(message string) bool {
	return strings.HasPrefix(message, "no required module provides package") ||
		strings.Contains(message, " is not in std") ||
		strings.HasPrefix(message, "cannot find module providing package")
}

// notFound tells a misspelt package of a module in use from a module that nobody has named.
func (b *build) notFound(path string, p project) error {
	for _, module := range b.modules {
		if isIn(path, module) {
			return &ImportError{Path: path, Cause: "the module " + module + " has no such package",
				Hint: "check its spelling; if it is a module of its own, require that"}
		}
	}
	return notProvided(path, p)
}

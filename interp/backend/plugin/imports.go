package plugin

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ferro/ferro/interp/front/imports"
)

// Go removes from its build cache each file that no go command has used for five days. The compiler and the linker do
// not count as using one, so the go command is asked again when the files are a day old. That keeps them alive.
const relistAfter = 24 * time.Hour

// listPolicy says whether the kept list of compiled packages may be used.
type listPolicy bool

const (
	useKept   listPolicy = true
	listAgain listPolicy = false
)

// packageList says where the compiled form of each package of the standard library is in Go's build cache.
type packageList struct {
	text    string // In the form of the compiler's -importcfg.
	names   map[string]bool
	isWhole bool // It is not empty, and all its files exist.
	isFresh bool // It is whole, and Go has used all its files lately.
}

func (c *Compiler) keptList(root string) packageList {
	text := string(c.cache.read(fileName(root, importsSuffix)))
	list := packageList{text: text, names: map[string]bool{"unsafe": true}, isWhole: text != "", isFresh: text != ""}
	for line := range strings.Lines(text) {
		name, file, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "packagefile")), "=")
		list.names[name] = true
		if info, err := os.Stat(file); err != nil {
			list.isWhole, list.isFresh = false, false
		} else if time.Since(info.ModTime()) > relistAfter {
			list.isFresh = false
		}
	}
	return list
}

// importConfig returns a list of archives that covers a unit's imports.
func (c *Compiler) importConfig(
	ctx context.Context, w *workspace, paths []string, policy listPolicy, p priority,
) (string, error) {
	standard := slices.DeleteFunc(slices.Clone(paths), imports.IsFromModule)
	config, err := c.standardConfig(ctx, w, standard, policy, p)
	if len(standard) < len(paths) {
		config = archiveLines(archivedPaths()) + config
	}
	return config, err
}

// standardConfig returns a list that covers some of the standard library. The go command builds the packages for
// plugins, which takes some seconds the first time on a machine, and a tenth of a second to confirm, so its answers
// are kept.
func (c *Compiler) standardConfig(
	ctx context.Context, w *workspace, paths []string, policy listPolicy, p priority,
) (string, error) {
	c.listing.Lock()
	defer c.listing.Unlock()
	paths = append(paths, "runtime/cgo")
	if settings().race {
		paths = append(paths, "runtime/race")
	}
	kept := c.keptList(w.tools.root)
	isCovered := !slices.ContainsFunc(paths, func(name string) bool { return !kept.names[name] })
	if policy == useKept && kept.isFresh && isCovered {
		return kept.text, nil
	}
	if c.options.Notify != nil && p == atOnce {
		defer time.AfterFunc(noticeAfter, func() { c.notice.Do(func() { c.options.Notify(firstUseNotice) }) }).Stop()
	}
	args := slices.Concat(
		[]string{"list", "-export", "-deps", "-buildmode=plugin"},
		[]string{"-f", "{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}"},
		settings().flags, paths, slices.Collect(maps.Keys(kept.names)))
	listed, err := w.run(ctx, p, filepath.Join(w.tools.root, "bin", "go"), args...)
	if err != nil {
		return "", err
	}
	_ = c.cache.write(fileName(w.tools.root, importsSuffix), []byte(listed)) // At worst it is listed again.
	return listed, nil
}

package plugin

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// importConfig says where the compiled form of each package is. The go command builds those for plugins, which takes
// some seconds the first time on a machine, and a tenth of a second to confirm, so its answers are kept.
func (c *Compiler) importConfig(ctx context.Context, imports []string, scratch string, p priority) (string, error) {
	c.listing.Lock()
	defer c.listing.Unlock()
	tools, _ := c.toolchain()
	path := c.importConfigPath()
	kept, _ := os.ReadFile(path)
	known, isWhole := map[string]bool{"unsafe": true}, true
	for line := range strings.Lines(string(kept)) {
		name, file, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "packagefile")), "=")
		_, err := os.Stat(file) // Go trims its own cache
		known[name], isWhole = true, isWhole && err == nil
	}
	imports = append(imports, "runtime/cgo")
	if c.settings().race {
		imports = append(imports, "runtime/race")
	}
	if isWhole && !slices.ContainsFunc(imports, func(name string) bool { return !known[name] }) {
		return string(kept), nil
	}
	args := append([]string{"list", "-export", "-deps", "-buildmode=plugin", "-f",
		"{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}"}, c.settings().flags...)
	if c.options.Notify != nil && p == atOnce {
		defer time.AfterFunc(noticeAfter, func() { c.notice.Do(func() { c.options.Notify(firstUseNotice) }) }).Stop()
	}
	listed, err := c.run(ctx, p, scratch, filepath.Join(tools.root, "bin", "go"),
		slices.AppendSeq(append(args, imports...), maps.Keys(known))...)
	if err != nil {
		return "", err
	}
	fresh := filepath.Join(scratch, "listed")
	if err := os.WriteFile(fresh, []byte(listed), 0o600); err != nil {
		return "", err
	}
	return listed, os.Rename(fresh, path)
}

func (c *Compiler) importConfigPath() string {
	tools, _ := c.toolchain()
	dir, _ := c.dir()
	return filepath.Join(dir, c.hash(tools.root)+".importcfg")
}

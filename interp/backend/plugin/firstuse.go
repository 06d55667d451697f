package plugin

import (
	"context"
	"os"
	"time"
)

// noticeAfter is how long the go command may take over the standard library before the user is told why.
const noticeAfter = 3 * time.Second

const firstUseNotice = "Go is building its standard library for plugins, as it does once on a machine; " +
	"until then code is interpreted, or waits"

// IsWarm reports whether something has been compiled here before, so that the next build should be quick.
func (c *Compiler) IsWarm() bool {
	_, err := os.Stat(c.importConfigPath())
	return err == nil
}

// Warm has Go build packages for plugins, with time that nothing else wants, unless that has been done here.
// It gives way to the first Build, which carries on from the packages that were finished and reports any failure.
func (c *Compiler) Warm(ctx context.Context, imports []string) {
	if _, err := c.toolchain(); err != nil || c.IsWarm() {
		return
	}
	dir, err := c.dir()
	if err != nil {
		return
	}
	scratch, err := os.MkdirTemp(dir, scratchPrefix)
	if err != nil {
		return
	}
	defer os.RemoveAll(scratch)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.needed, cancel)()
	_, _ = c.importConfig(ctx, imports, scratch, whenIdle)
}

// IsUnfinished reports whether an earlier process began to build a unit and ended first.
// A script that is always over before its plugin is would otherwise never get one.
func (c *Compiler) IsUnfinished(source string) bool {
	path, err := c.pluginPath(source)
	if err == nil {
		_, err = os.Stat(path + begunSuffix)
	}
	return err == nil && c.IsWarm()
}

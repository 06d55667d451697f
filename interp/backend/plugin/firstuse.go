package plugin

import (
	"context"
	"time"
)

// noticeAfter is how long the go command may take over the standard library before the user is told why.
const noticeAfter = 3 * time.Second

const firstUseNotice = "Go is building its standard library for plugins, as it does once on a machine; " +
	"until then code is interpreted, or waits"

// IsWarm reports whether the standard library has been compiled for plugins, so that the next build should be quick.
func (c *Compiler) IsWarm() bool { return c.keptList(c.toolchain().root).isWhole }

// Warm fetches the toolchain if need be, and has Go build packages for plugins with time that nothing else wants.
// It gives way to the first Build, which carries on from the packages that were finished and reports any failure.
func (c *Compiler) Warm(ctx context.Context, imports []string) {
	if c.keptList(c.toolchain().root).isFresh {
		return
	}
	w, err := c.newWorkspace(ctx)
	if err != nil {
		return
	}
	defer w.close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.needed, cancel)()
	_, _ = c.importConfig(ctx, w, imports, useKept, whenIdle)
}

// IsUnfinished reports whether an earlier process began to build a unit and ended first, so that this one should wait
// for it. A script that is always over before its plugin is built, or its toolchain fetched, would otherwise never get
// one. The standard library is not waited for, since each run keeps the packages that it has finished.
func (c *Compiler) IsUnfinished(source string) bool {
	return c.cache.read(fileName(source, begunSuffix)) != nil && (c.toolchain().root == "" || c.IsWarm())
}

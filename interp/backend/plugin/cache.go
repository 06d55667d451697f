package plugin

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	pluginSuffix  = ".so"
	begunSuffix   = ".begun"
	scratchPrefix = "build-"

	// abandonedAfter is when a scratch folder must have been left by a process that was killed.
	abandonedAfter = time.Hour
	// forgottenAfter is when a script whose plugin was begun is taken not to be run again.
	forgottenAfter = 8 * 24 * time.Hour
)

func (c *Compiler) openCache() (string, error) {
	dir := c.options.CacheDir
	if dir == "" {
		base, err := os.UserCacheDir()
		if dir = filepath.Join(base, "ferro"); err != nil {
			dir = filepath.Join(os.TempDir(), fmt.Sprint("ferro-cache-", os.Getuid()))
		}
	}
	dir, _ = filepath.Abs(filepath.Join(dir, "plugins"))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("cannot make the cache of compiled code: %w; set ferro.cache.dir", err)
	}
	// Whoever can write here can run code in this process.
	info, err := os.Stat(dir)
	if err != nil || info.Mode().Perm()&0o022 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return "", fmt.Errorf("others can write to %s, so compiled code is not kept there; set ferro.cache.dir", dir)
	}
	return dir, nil
}

// trim removes the plugins that were used longest ago, but not keep, until the rest fit the limit.
func (c *Compiler) trim(dir, keep string) {
	entries, _ := os.ReadDir(dir)
	var plugins []fs.FileInfo
	for _, entry := range entries {
		switch info, err := entry.Info(); {
		case err != nil:
		case strings.HasSuffix(entry.Name(), pluginSuffix):
			plugins = append(plugins, info)
		case strings.HasPrefix(entry.Name(), scratchPrefix) && time.Since(info.ModTime()) > abandonedAfter,
			strings.HasSuffix(entry.Name(), begunSuffix) && time.Since(info.ModTime()) > forgottenAfter:
			os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
	slices.SortFunc(plugins, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, info := range plugins {
		if total += info.Size(); total > c.options.CacheSize && info.Name() != filepath.Base(keep) {
			os.Remove(filepath.Join(dir, info.Name()))
		}
	}
}

package plugin

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/zeebo/xxh3"
)

// The kinds of file in the cache.
const (
	pluginSuffix    = ".so"
	begunSuffix     = ".begun"     // Marks a build that has started and not ended.
	importsSuffix   = ".importcfg" // Lists the compiled standard library.
	toolchainSuffix = ".goroot"    // Names the toolchain that was fetched.
	manifestSuffix  = ".modules"   // Describes a build of imported packages.
	scratchPrefix   = "build-"
)

const (
	// abandonedAfter is the age at which a scratch file must have been left by a process that was killed.
	abandonedAfter = time.Hour
	// forgottenAfter is the age at which a script whose plugin was begun is taken not to be run again.
	forgottenAfter = 8 * 24 * time.Hour

	checksumSize = 16
)

// cache is a private folder of files that each end in a checksum of the rest. Several processes may share it.
type cache struct {
	dir   string
	limit int64
}

func newCache(root string, limit int64) cache {
	if root == "" {
		if base, err := os.UserCacheDir(); err == nil {
			root = filepath.Join(base, "ferro")
		} else {
			root = filepath.Join(os.TempDir(), fmt.Sprint("ferro-cache-", os.Getuid()))
		}
	}
	// The path is made absolute now, because users' code may change the working directory.
	dir, _ := filepath.Abs(filepath.Join(root, "plugins"))
	return cache{dir, limit}
}

// open returns the folder. It is called before each use, because the folder may have been deleted or replaced.
func (c cache) open() (string, error) {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return "", fmt.Errorf("cannot make the cache of compiled code: %w; set ferro.cache.dir", err)
	}
	// Whoever can write here can run code in this process.
	info, err := os.Stat(c.dir)
	if err != nil || info.Mode().Perm()&0o022 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return "", fmt.Errorf("others can write to %s, so compiled code is not kept there; set ferro.cache.dir", c.dir)
	}
	return c.dir, nil
}

// scratch makes a folder for one build. The caller removes it.
func (c cache) scratch() (string, error) {
	dir, err := c.open()
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(dir, scratchPrefix)
}

func checksum(content []byte) []byte {
	sum := xxh3.Hash128(content).Bytes()
	return sum[:]
}

// read returns a file's content and marks it as used. It returns nil if the file is missing or damaged.
func (c cache) read(name string) []byte {
	dir, err := c.open()
	if err != nil {
		return nil
	}
	path := filepath.Join(dir, name)
	stored, err := os.ReadFile(path)
	size := len(stored) - checksumSize
	if err != nil || size < 0 || !bytes.Equal(stored[size:], checksum(stored[:size])) {
		return nil
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // At worst it is trimmed early.
	return stored[:size]
}

// write replaces a file atomically.
func (c cache) write(name string, content []byte) error {
	dir, err := c.open()
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, scratchPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(slices.Concat(content, checksum(content)))
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(dir, name))
}

func (c cache) remove(name string) { os.Remove(filepath.Join(c.dir, name)) }

// trim removes what killed processes have left. It then removes the plugins that were used longest ago, other than
// keep, until the rest fit the limit.
func (c cache) trim(keep string) {
	entries, _ := os.ReadDir(c.dir)
	var plugins []fs.FileInfo
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			continue
		}
		switch name, age := entry.Name(), time.Since(info.ModTime()); {
		case strings.HasPrefix(name, scratchPrefix):
			if age > abandonedAfter {
				os.RemoveAll(filepath.Join(c.dir, name))
			}
		case (strings.HasSuffix(name, begunSuffix) || strings.HasSuffix(name, manifestSuffix)) && age > forgottenAfter:
			c.remove(name)
		case strings.HasSuffix(name, pluginSuffix):
			plugins = append(plugins, info)
		}
	}
	slices.SortFunc(plugins, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, info := range plugins {
		total += info.Size()
		if total > c.limit && info.Name() != keep {
			c.remove(info.Name())
		}
	}
}

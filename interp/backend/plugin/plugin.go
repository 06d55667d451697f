// Package plugin builds units into Go plugins, keeps them in a cache, and loads them.
package plugin

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"plugin"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"github.com/ferro/ferro/interp/front/abi"
)

// recipe changes whenever the same text would be built differently.
const recipe = 1

// Options says where Go and the cache are.
type Options struct {
	GoPath    string // a go command or a GOROOT; empty to search, "none" for no compiler
	CacheDir  string // empty for the user's cache folder
	CacheSize int64
	Notify    func(string) // is told why a build is slow; may be nil
}

// Compiler is safe for concurrent use.
type Compiler struct {
	options   Options
	settings  func() buildSettings
	toolchain func() (toolchain, error)
	dir       func() (string, error)

	listing sync.Mutex // one go list at a time
	notice  sync.Once
	needed  context.Context // ends at the first build
	need    context.CancelFunc
}

// New does no I/O.
func New(options Options) *Compiler {
	c := &Compiler{options: options, settings: sync.OnceValue(readBuildSettings)}
	c.toolchain = sync.OnceValues(func() (toolchain, error) {
		if err := c.settings().unfit; err != nil {
			return toolchain{}, err
		}
		return findToolchain(options.GoPath)
	})
	c.needed, c.need = context.WithCancel(context.Background())
	c.dir = sync.OnceValues(c.openCache)
	return c
}

// Available returns the compiler's version, or why there is none.
func (c *Compiler) Available() (version string, missing error) {
	if _, err := c.toolchain(); err != nil {
		return "", err
	}
	return release(), nil
}

func (c *Compiler) hash(text string) string {
	sum := sha256.Sum256(fmt.Appendln(nil, recipe, runtime.Version(), c.settings().flags, c.settings().env, text))
	return hex.EncodeToString(sum[:12])
}

// Cached returns the file of a plugin that was built earlier from the same text, or "".
func (c *Compiler) Cached(source string) string {
	path, err := c.pluginPath(source)
	if now := time.Now(); err != nil || os.Chtimes(path, now, now) != nil {
		return ""
	}
	return path
}

func (c *Compiler) pluginPath(source string) (string, error) {
	tools, err := c.toolchain()
	if err != nil {
		return "", err
	}
	dir, err := c.dir()
	// The standard library's place is part of its packages' identity, unless paths are trimmed.
	return filepath.Join(dir, c.hash(tools.root+source)+pluginSuffix), err
}

// Build returns the file of the plugin for a unit, and builds it unless it is cached.
func (c *Compiler) Build(ctx context.Context, source string) (string, error) {
	if path := c.Cached(source); path != "" {
		return path, nil
	}
	path, err := c.pluginPath(source)
	if err != nil {
		return "", err
	}
	c.need()
	_ = os.WriteFile(path+begunSuffix, nil, 0o600) // it is only a hint
	if err = c.build(ctx, source, path); ctx.Err() == nil {
		os.Remove(path + begunSuffix)
	}
	if err != nil {
		return "", err
	}
	c.trim(filepath.Dir(path), path)
	return path, nil
}

// Open loads a plugin, which stays in memory until the process ends.
func Open(path string) (abi.Entry, error) {
	opened, err := plugin.Open(path)
	if err != nil {
		return nil, err
	}
	entry, err := opened.Lookup(abi.EntryName)
	if err != nil {
		return nil, err
	}
	return entry.(func(func(string, unsafe.Pointer))), nil
}

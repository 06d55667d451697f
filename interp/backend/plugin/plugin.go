// Package plugin is the compiled tier: it builds units into Go plugins, keeps them in a cache, and loads them.
//
// A plugin loads only if it was built by the same Go release and with the same settings as the running binary. So a
// Compiler first finds that release (toolchain.go), or has the user's go command fetch it (fetch.go). It then asks the
// go command for the compiled standard library (imports.go), and runs the compiler and the linker itself (build.go).
//
// Nothing in the cache is trusted to be whole or to stay. Each file carries a checksum (cache.go), the folder is made
// again whenever it is missing, and a plugin is loaded from a private copy that has no name (load.go).
package plugin

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"sync"
)

// recipe is the version of the cache's contents, and is part of every file's name. Raise it whenever the same text
// would be built or stored differently.
const recipe = 3

// Options says where Go and the cache are.
type Options struct {
	GoPath    string // A go command or a GOROOT. Empty means to search, and "none" means no compiler.
	CacheDir  string // Empty means the user's cache folder.
	CacheSize int64
	Notify    func(string) // Is told why a build is slow. It may be nil.
	Announce  func(string) // Is told before a toolchain is fetched. It may be nil.
}

// Compiler builds plugins for the running binary. It is safe for concurrent use.
type Compiler struct {
	options Options
	cache   cache

	mu       sync.Mutex
	found    *toolchain    // The result of the latest search or fetch, or nil before the first.
	fetching chan struct{} // Holds a token while a toolchain is being fetched.

	listing sync.Mutex // Only one go list runs at a time.
	notice  sync.Once
	needed  context.Context // Ends at the first build, which stops Warm.
	need    context.CancelFunc
}

// New returns a Compiler. It does no I/O: the toolchain is looked for when it is first needed.
func New(options Options) *Compiler {
	c := &Compiler{
		options: options, cache: newCache(options.CacheDir, options.CacheSize), fetching: make(chan struct{}, 1),
	}
	c.needed, c.need = context.WithCancel(context.Background())
	return c
}

// Available describes the compiler, or says why there is none and what to do. It never waits for a download: a
// toolchain that can be fetched counts as available until fetching it has failed.
func (c *Compiler) Available() (description string, missing error) {
	switch tools := c.toolchain(); {
	case tools.missing != nil:
		return "", tools.missing
	case tools.root == "":
		return fmt.Sprintf("%s, which %s will fetch when it is first needed", release(), tools.fetcher), nil
	}
	return release(), nil
}

// Root is the GOROOT of the release that built ferro, or is empty if that is not on this machine.
func (c *Compiler) Root() string { return c.toolchain().root }

// fileName names a file of the cache by all that its content depends on.
func fileName(text, suffix string) string {
	sum := sha256.Sum256(fmt.Appendln(nil, recipe, HostID(), text))
	return hex.EncodeToString(sum[:12]) + suffix
}

// Cached returns the plugin that was built earlier from the same text, or nil if there is none or it is damaged.
func (c *Compiler) Cached(source string) []byte {
	if c.toolchain().missing != nil {
		return nil
	}
	return c.cache.read(pluginName(source))
}

// Forget removes a plugin from the cache, so that the next Build makes it again.
func (c *Compiler) Forget(source string) { c.cache.remove(pluginName(source)) }

// Build returns the plugin for a unit, and builds it unless it is cached.
func (c *Compiler) Build(ctx context.Context, source string) ([]byte, error) {
	if image := c.Cached(source); image != nil {
		return image, nil
	}
	if _, missing := c.Available(); missing != nil {
		return nil, missing
	}
	c.need()
	begun := fileName(source, begunSuffix)
	_ = c.cache.write(begun, nil) // This marks the build as begun. It is only a hint, so it may fail.
	image, err := c.build(ctx, source, useKept)
	if err != nil && ctx.Err() == nil {
		// The unit has been type-checked, so the likely cause is that this cache or Go's own changed meanwhile.
		image, err = c.build(ctx, source, listAgain)
	}
	if ctx.Err() == nil {
		c.cache.remove(begun)
	}
	if err != nil {
		return nil, err
	}
	name := pluginName(source)
	_ = c.cache.write(name, image) // A plugin that cannot be kept still runs.
	c.cache.trim(name)
	return image, nil
}

// Open loads a plugin, from a temporary copy in the cache's folder. It tries once more if someone has deleted that
// folder meanwhile.
func (c *Compiler) Open(image []byte) (loaded *Loaded, err error) {
	for range 2 {
		var dir string
		dir, err = c.cache.open()
		if err != nil {
			return nil, err
		}
		loaded, err = Open(image, dir)
		if err == nil || exists(dir) {
			break
		}
	}
	return loaded, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

package plugin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
	"unsafe"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/internal/goruntime"
)

// Each Check method tries one thing that plugins need. It describes what it found, or its error says what to do.

// CheckGo finds the Go release that built this binary, and fetches it if need be.
func (c *Compiler) CheckGo(ctx context.Context) (string, error) {
	tools, err := c.readyToolchain(ctx)
	if tools.root == "" {
		return "", err
	}
	return release() + " in " + tools.root, nil // If the C compiler is what is missing, CheckC says so.
}

// CheckC has the C compiler build a shared library, as Go's linker will.
func CheckC(ctx context.Context) (string, error) {
	cc, err := findC()
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "ferro-doctor-")
	if err != nil {
		return "", fmt.Errorf("%w; set TMPDIR to a folder that you can write to", err)
	}
	defer os.RemoveAll(dir)
	const source = "#include <stdlib.h>\nint probe(void) { return abs(-1); }\n"
	if err := os.WriteFile(filepath.Join(dir, "probe.c"), []byte(source), 0o600); err != nil {
		return "", err
	}
	words := append(strings.Fields(cc), "-shared", "-fPIC", "-o", "probe.so", "probe.c")
	if _, err := run(ctx, atOnce, dir, nil, words[0], words[1:]...); err != nil {
		if failed, ok := errors.AsType[*Error](err); ok {
			return "", fmt.Errorf("%s cannot build a shared library (%s); %s", cc, failed.Output, installC())
		}
		return "", err
	}
	return cc, nil
}

func installC() string {
	if runtime.GOOS == "darwin" {
		return "run xcode-select --install"
	}
	return "install gcc with the C library's headers, such as the package build-essential"
}

// CheckCache writes a file to the cache.
func (c *Compiler) CheckCache() (string, error) {
	if _, err := c.cache.open(); err != nil {
		return "", err
	}
	name := fmt.Sprint(scratchPrefix, os.Getpid())
	defer c.cache.remove(name)
	if err := c.cache.write(name, []byte(name)); err != nil {
		return "", fmt.Errorf("%w; make room there, or set ferro.cache.dir", err)
	}
	return c.cache.dir, nil
}

// probe is a unit that reports what reflection calls its type. Its comment keeps it apart from every earlier one.
const probe = `package main // %d

import ("reflect"; "unsafe")

type %[2]s struct{}

func %[3]s(link func(string, unsafe.Pointer)) { link(reflect.TypeFor[%[2]s]().String(), nil) }
`

// CheckPlugin builds a small plugin, loads it and calls it. It leaves nothing in the cache.
func (c *Compiler) CheckPlugin(ctx context.Context) (string, error) {
	source := fmt.Sprintf(probe, time.Now().UnixNano(), "Probe"+abi.Mark+"0", abi.EntryName)
	image, err := c.build(ctx, source, listAgain)
	if _, isToolsFault := errors.AsType[*Error](err); isToolsFault {
		return "", fmt.Errorf("no plugin can be built (%w); %s, or install %s again", err, installC(), release())
	} else if err != nil {
		return "", err
	}
	loaded, err := c.Open(image)
	if err != nil {
		return "", fmt.Errorf("a plugin does not load (%w); set ferro.cache.dir to a folder that is not mounted noexec, "+
			"or build ferro again with this Go, and do not link it statically", err)
	}
	var name string
	loaded.Entry(func(reported string, _ unsafe.Pointer) { name = reported })
	if name != "main.Probe" {
		return "", fmt.Errorf("%w. %s", goruntime.ErrObjectFormat, goruntime.Remedy())
	}
	return "built, loaded and called", nil
}

// GiveUpIfBroken is called when a unit has failed to build or load and no plugin has been loaded yet. If the smallest
// plugin fails too, the Compiler is no longer available, so that the interpreter takes all that it can.
func (c *Compiler) GiveUpIfBroken(ctx context.Context) {
	if c.toolchain().missing != nil {
		return
	}
	if _, err := c.CheckPlugin(ctx); err != nil && ctx.Err() == nil {
		c.setToolchain(toolchain{missing: err})
	}
}

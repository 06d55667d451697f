package plugin

import (
	"errors"
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/internal/goruntime"
)

// toolchain is the outcome of looking for the Go release that built this binary, and for a C compiler.
type toolchain struct {
	root    string // Its GOROOT, which is empty until it has been fetched.
	cc      string
	missing error // Why nothing can be built.

	// If root is empty and nothing is missing, this go command of another release can fetch it.
	fetcher, fetcherRelease string
	fetchSetting            string // The value of GOTOOLCHAIN that makes it do so.
}

// tool returns the path of the compiler or the linker. Those of a toolchain for another processor serve too, where the
// binary runs under emulation.
func (t toolchain) tool(name string) string {
	native := filepath.Join(t.root, "pkg", "tool", runtime.GOOS+"_"+runtime.GOARCH, name)
	if others, _ := filepath.Glob(filepath.Join(t.root, "pkg", "tool", "*", name)); !exists(native) && len(others) > 0 {
		return others[0]
	}
	return native
}

// release is the Go release that built this binary, such as "go1.26.8".
func release() string { return goruntime.PlainVersion(runtime.Version()) }

// toolchain searches at its first call, and afterwards returns what is known.
func (c *Compiler) toolchain() toolchain {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.found == nil {
		c.found = new(c.search())
	}
	return *c.found
}

func (c *Compiler) setToolchain(t toolchain) toolchain {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.found = &t
	return t
}

// ErrTurnedOff is why there is no compiler when the user has asked for none.
var ErrTurnedOff = errors.New("ferro.go.path is none")

func (c *Compiler) search() toolchain {
	if c.options.GoPath == "none" {
		return toolchain{missing: ErrTurnedOff}
	}
	if unfit := settings().unfit; unfit != nil {
		return toolchain{missing: unfit}
	}
	if mismatch := goruntime.Check(); mismatch != nil && mismatch.StopsPlugins {
		return toolchain{missing: mismatch}
	}
	found := c.findGo()
	if found.missing == nil {
		found.cc, found.missing = findC()
	}
	return found
}

// findGo looks at ferro.go.path if that is set, and otherwise on PATH and then where this binary was built. If it finds
// only other releases, the first of them is to fetch the right one.
func (c *Compiler) findGo() toolchain {
	candidates := []string{c.options.GoPath}
	if c.options.GoPath == "" {
		onPath, _ := exec.LookPath("go")
		candidates = slices.DeleteFunc([]string{onPath, build.Default.GOROOT}, func(path string) bool { return path == "" })
	}
	var other toolchain
	for _, candidate := range candidates {
		root, version := identify(candidate)
		if version == release() {
			return toolchain{root: root}
		}
		if version != "" && other.fetcher == "" {
			other.fetcher, other.fetcherRelease = filepath.Join(root, "bin", "go"), version
		}
	}
	switch {
	case other.fetcher != "":
		return c.planFetch(other)
	case c.options.GoPath != "":
		return toolchain{missing: fmt.Errorf("ferro.go.path is %s, which is no Go toolchain", c.options.GoPath)}
	}
	return toolchain{missing: errors.New("Go was not found; install it from go.dev/dl, or set ferro.go.path")}
}

// identify returns the GOROOT and the release of a go command or a GOROOT. The release is empty if path is neither.
func identify(path string) (root, version string) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", ""
	}
	for _, root := range []string{resolved, filepath.Dir(filepath.Dir(resolved))} {
		if version := releaseAt(root); version != "" {
			root, _ = filepath.Abs(root)
			return root, version
		}
	}
	// It may be a version manager's shim. A go.mod in the working directory must not make it download anything.
	ask := exec.Command(path, "env", "GOROOT")
	ask.Env = append(os.Environ(), "GOTOOLCHAIN=local")
	out, err := ask.Output()
	if err != nil {
		return "", ""
	}
	root = strings.TrimSpace(string(out))
	return root, releaseAt(root)
}

func releaseAt(root string) string {
	content, _ := os.ReadFile(filepath.Join(root, "VERSION"))
	version, _, _ := strings.Cut(string(content), "\n")
	if !strings.HasPrefix(version, "go") {
		return ""
	}
	return goruntime.PlainVersion(version)
}

// findC returns the command that links a plugin. Like Go, it lets CC hold arguments, as in "ccache gcc".
func findC() (string, error) {
	if words := strings.Fields(os.Getenv("CC")); len(words) > 0 {
		if _, err := exec.LookPath(words[0]); err != nil {
			return "", fmt.Errorf("CC is %s, which was not found; install it, or unset CC", words[0])
		}
		return os.Getenv("CC"), nil
	}
	for _, name := range []string{"gcc", "clang", "cc"} {
		if _, err := exec.LookPath(name); err == nil {
			return name, nil
		}
	}
	return "", errors.New("no C compiler is on PATH, and Go needs one to link a plugin; install gcc or clang")
}

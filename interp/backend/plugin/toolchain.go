package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
)

// toolchain is a Go installation of the release that built this binary.
type toolchain struct {
	root, cc string
}

func (t toolchain) tool(name string) string {
	return filepath.Join(t.root, "pkg", "tool", runtime.GOOS+"_"+runtime.GOARCH, name)
}

// buildSettings are those of the running binary. A plugin that differs in one of them does not load.
type buildSettings struct {
	flags []string // for the go command
	env   []string
	race  bool
	unfit error // why this binary can load no plugin
}

func readBuildSettings() buildSettings {
	var s buildSettings
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return buildSettings{unfit: errors.New("this binary does not say how it was built")}
	}
	for _, setting := range info.Settings {
		switch key, value := setting.Key, setting.Value; {
		case key == "-race" || key == "-trimpath":
			s.flags, s.race = append(s.flags, key), s.race || key == "-race"
		case key == "-tags" || key == "-gcflags":
			s.flags = append(s.flags, key+"="+value)
		case key == "-pgo" && value != "":
			s.unfit = errors.New("ferro was built with PGO, and such a binary loads no plugins")
		case key == "CGO_ENABLED" && value != "1":
			s.unfit = errors.New("ferro was built without cgo; install a C compiler and build it again")
		case strings.HasPrefix(key, "GO") || key == "CGO_ENABLED":
			s.env = append(s.env, key+"="+value)
		}
	}
	return s
}

func release() string {
	version, _, _ := strings.Cut(runtime.Version(), " ")
	version, _, _ = strings.Cut(version, "-X:")
	return version
}

// findToolchain looks at path, else on PATH and then where this binary was built.
func findToolchain(path string) (toolchain, error) {
	if path == "none" {
		return toolchain{}, errors.New("ferro.go.path is none")
	}
	candidates := []string{path}
	if path == "" {
		onPath, _ := exec.LookPath("go")
		candidates = slices.DeleteFunc([]string{onPath, build.Default.GOROOT}, func(c string) bool { return c == "" })
	}
	missing := fmt.Errorf("%s was not found; install it, or set ferro.go.path", release())
	for _, candidate := range candidates {
		switch root, version := identify(candidate); version {
		case release():
			cc, err := findC()
			return toolchain{root, cc}, err
		case "":
			if path != "" {
				missing = fmt.Errorf("ferro.go.path is %s, which is no Go toolchain", path)
			}
		default:
			missing = fmt.Errorf("%s is %s, and ferro was built with %s; build ferro again, or set ferro.go.path",
				candidate, version, release())
		}
	}
	return toolchain{}, missing
}

// identify takes a go command or a GOROOT.
func identify(path string) (root, version string) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", ""
	}
	for _, root := range []string{resolved, filepath.Dir(filepath.Dir(resolved))} {
		if version := versionAt(root); version != "" {
			root, _ = filepath.Abs(root)
			return root, version
		}
	}
	// A version manager's shim.
	out, _ := exec.Command(path, "env", "GOROOT").Output()
	root = strings.TrimSpace(string(out))
	return root, versionAt(root)
}

func versionAt(root string) string {
	content, _ := os.ReadFile(filepath.Join(root, "VERSION"))
	version, _, _ := strings.Cut(string(content), "\n")
	if !strings.HasPrefix(version, "go") {
		return ""
	}
	return strings.TrimSpace(version)
}

func findC() (string, error) {
	for _, name := range []string{cmp.Or(os.Getenv("CC"), "gcc"), "clang", "cc"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no C compiler is on PATH, and Go needs one to link a plugin; install gcc or clang")
}

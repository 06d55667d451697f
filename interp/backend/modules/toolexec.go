package modules

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/ferro/ferro/interp/front/abi"
)

// ToolexecCommand is the hidden command of ferro's that calls Toolexec.
const ToolexecCommand = "toolexec"

// renamingFlags make the go command compile packages under their link paths. The -p flags are part of its cache key,
// for each package and so for those that depend on it. It has no flag to tell those of the new path, so Toolexec does.
func (b *build) renamingFlags(packages []Package) ([]string, error) {
	var flags, linkPaths []string
	for _, pkg := range packages {
		if pkg.LinkPath != pkg.Path {
			flags = append(flags, "-gcflags="+pkg.Path+"=-p="+pkg.LinkPath, "-asmflags="+pkg.Path+"=-p="+pkg.LinkPath)
			linkPaths = append(linkPaths, pkg.LinkPath)
		}
	}
	if flags == nil {
		return nil, nil
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	list := filepath.Join(b.scratch, "linkpaths")
	flags = append(flags, "-toolexec="+quote(self)+" "+ToolexecCommand+" "+quote(list))
	return flags, os.WriteFile(list, []byte(strings.Join(linkPaths, "\n")), 0o600)
}

// Toolexec stands between the go command and its tools. args are a file of link paths, a tool and the tool's arguments.
// It tells the compiler to look for each import under its link path, and then becomes the tool.
func Toolexec(args []string) error {
	if len(args) < 2 {
		return errors.New("only the go command calls this, while ferro builds an import")
	}
	list, tool := args[0], args[1:]
	if at := slices.Index(tool, "-importcfg"); at >= 0 {
		if err := mapImports(tool[at+1], list); err != nil {
			return err
		}
	}
	program, err := exec.LookPath(tool[0])
	if err != nil {
		return err
	}
	return syscall.Exec(program, tool, os.Environ())
}

func mapImports(importcfg, list string) error {
	listed, err := os.ReadFile(list)
	if err != nil {
		return err
	}
	linkPaths := map[string]string{}
	for linkPath := range strings.FieldsSeq(string(listed)) {
		linkPaths[abi.Unmark(linkPath)] = linkPath
	}
	config, err := os.ReadFile(importcfg)
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(config)) {
		path, archive, _ := strings.Cut(strings.TrimPrefix(line, "packagefile "), "=")
		if linkPath := linkPaths[path]; linkPath != "" {
			config = fmt.Appendf(config, "importmap %s=%s\npackagefile %[2]s=%s", path, linkPath, archive)
		}
	}
	return os.WriteFile(importcfg, config, 0o600)
}

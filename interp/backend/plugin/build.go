package plugin

import (
	"bytes"
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"github.com/ferro/ferro/interp/front/abi"
)

// Error is a failure of the compiler or the linker, with what it printed.
type Error struct {
	Tool, Output string
}

func (e *Error) Error() string { return fmt.Sprintf("go %s failed: %s", e.Tool, e.Output) }

// build drives the compiler and the linker itself. That is quicker than go build, and lets every unit be package main,
// so that a type has one identity in all plugins and %T prints what Go would.
func (c *Compiler) build(ctx context.Context, source, path string) error {
	tools, _ := c.toolchain()
	scratch, err := os.MkdirTemp(filepath.Dir(path), scratchPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	importcfg, err := c.importConfig(ctx, importsOf(source), scratch, atOnce)
	if err != nil {
		return err
	}
	name := "unit" + strings.TrimSuffix(filepath.Base(path), pluginSuffix)
	for file, content := range map[string]string{
		"unit.go": fmt.Sprintf("%s\n//go:linkname %s %s.%[2]s\n",
			strings.Replace(source, abi.Interpreted, abi.Compiled, 1), abi.EntryName, name),
		"importcfg": importcfg,
		"symbols":   "{ local: main.*; };",
	} {
		if err := os.WriteFile(filepath.Join(scratch, file), []byte(content), 0o600); err != nil {
			return err
		}
	}
	// Each unit keeps its functions and variables to itself. Only its types meet those of other units.
	hide := "-Wl,--version-script=symbols"
	if runtime.GOOS == "darwin" {
		hide = "-Wl,-unexported_symbol,_main.*"
	}
	common := []string{"-importcfg", "importcfg"}
	if c.settings().race {
		common = append(common, "-race")
	}
	compile := append([]string{"-p", "main", "-dynlink", "-dwarf=false", "-d=checkptr=0", "-o", "unit.a"}, common...)
	if _, err := c.run(ctx, atOnce, scratch, tools.tool("compile"), append(compile, "unit.go")...); err != nil {
		return err
	}
	if err := unmarkTypeNames(filepath.Join(scratch, "unit.a")); err != nil {
		return err
	}
	link := append([]string{"-buildmode=plugin", "-pluginpath", name, "-s", "-w", "-tmpdir", ".", "-extld",
		tools.cc, "-extldflags", hide, "-o", "unit.so"}, common...)
	if _, err := c.run(ctx, atOnce, scratch, tools.tool("link"), append(link, "unit.a")...); err != nil {
		return err
	}
	return os.Rename(filepath.Join(scratch, "unit.so"), path)
}

func importsOf(source string) (paths []string) {
	file, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.ImportsOnly)
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		paths = append(paths, path)
	}
	return paths
}

// priority is a niceness.
type priority int

const (
	atOnce   priority = 0
	whenIdle priority = 19
)

func (c *Compiler) run(ctx context.Context, p priority, dir, tool string, args ...string) (string, error) {
	tools, _ := c.toolchain()
	cmd := exec.CommandContext(ctx, tool, args...)
	cmd.Dir = dir
	// These processes are brief, so collecting their garbage is wasted time.
	cmd.Env = append(os.Environ(), "GOROOT="+tools.root, "GOTOOLCHAIN=local", "GOFLAGS=",
		"GOWORK=off", "GO111MODULE=off", "GOEXPERIMENT=", "GOGC=400", "GOTMPDIR="+dir, "TMPDIR="+dir)
	cmd.Env = append(cmd.Env, c.settings().env...)
	if _, err := os.UserCacheDir(); err != nil && os.Getenv("GOCACHE") == "" {
		cmd.Env = append(cmd.Env, "GOCACHE="+filepath.Join(filepath.Dir(filepath.Dir(dir)), "go-build"))
	}
	// In a group of its own, it does not get the Ctrl-C that was meant for a job.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Start()
	if err == nil {
		if p != atOnce {
			_ = syscall.Setpriority(syscall.PRIO_PGRP, cmd.Process.Pid, int(p)) // it may have ended already
		}
		err = cmd.Wait()
	}
	if err != nil {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		return "", &Error{filepath.Base(tool), strings.TrimSpace(stdout.String() + stderr.String() + " " + err.Error())}
	}
	return stdout.String(), nil
}

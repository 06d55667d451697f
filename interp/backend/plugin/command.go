package plugin

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// Error is a failure of the go command, the compiler or the linker, with what it printed.
type Error struct {
	Tool, Output string
}

func (e *Error) Error() string { return fmt.Sprintf("%s failed: %s", e.Tool, e.Output) }

// priority is the niceness of a process.
type priority int

const (
	atOnce   priority = 0
	whenIdle priority = 19
)

// The go command takes an empty variable to be unset, and then uses what `go env -w` has stored. So each setting that
// must not apply is overridden by a value that does nothing.
const (
	neutralFlags      = "GOFLAGS=-buildvcs=false"
	neutralExperiment = "GOEXPERIMENT=,"
	neutralFIPS       = "GOFIPS140=off"
)

// workspace is a toolchain and the scratch folder in which it runs.
type workspace struct {
	tools toolchain
	dir   string
	env   []string
}

// newWorkspace fetches the toolchain if need be. The caller closes the workspace.
func (c *Compiler) newWorkspace(ctx context.Context) (*workspace, error) {
	tools, err := c.readyToolchain(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := c.cache.scratch()
	if err != nil {
		return nil, err
	}
	env := []string{
		"GOROOT=" + tools.root, "GOTOOLCHAIN=local", "GOWORK=off", "GO111MODULE=off", "GOTMPDIR=" + dir, "TMPDIR=" + dir,
		neutralFlags, neutralExperiment, neutralFIPS,
		"GOGC=400", // These processes are brief, so collecting their garbage is wasted time.
	}
	if _, err := os.UserCacheDir(); err != nil && os.Getenv("GOCACHE") == "" {
		env = append(env, "GOCACHE="+filepath.Join(filepath.Dir(c.cache.dir), "go-build"))
	}
	return &workspace{tools, dir, append(env, settings().env...)}, nil
}

func (w *workspace) close() { os.RemoveAll(w.dir) }

func (w *workspace) run(ctx context.Context, p priority, tool string, args ...string) (string, error) {
	return run(ctx, p, w.dir, w.env, tool, args...)
}

// command prepares a run of a tool in dir, with env added to this process's environment.
func command(ctx context.Context, dir string, env []string, tool string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, tool, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	// In a process group of its own, the tool does not get the Ctrl-C that was meant for a job.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// run runs a tool to its end, and returns its standard output. If the tool fails, the error is an *Error.
func run(ctx context.Context, p priority, dir string, env []string, tool string, args ...string) (string, error) {
	cmd := command(ctx, dir, env, tool, args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Start()
	if err == nil {
		if p != atOnce {
			_ = syscall.Setpriority(syscall.PRIO_PGRP, cmd.Process.Pid, int(p)) // It may have ended already.
		}
		err = cmd.Wait()
	}
	if err == nil {
		return stdout.String(), nil
	}
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	name := "go " + filepath.Base(tool)
	if filepath.Base(tool) == "go" {
		name = "go " + args[0]
	}
	output := strings.TrimSpace(stdout.String() + stderr.String())
	if output == "" {
		output = err.Error()
	}
	return "", &Error{name, output}
}

package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// system is :sh. The command gets the terminal itself, so that a pager or an editor works.
func (sh *Shell) system(ctx context.Context, line string) error {
	if err := sh.runProgram(ctx, line); err != nil {
		return fmt.Errorf("the command failed: %w", err)
	}
	return nil
}

func (sh *Shell) runProgram(ctx context.Context, line string, args ...string) error {
	if sh.options.Kind == Interactive {
		ctx = sh.signals.ctx // Ctrl-C reaches it from the terminal, and is its own to deal with
	}
	program := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", line, "sh"}, args...)...)
	program.Cancel = func() error { return program.Process.Signal(syscall.SIGTERM) }
	program.WaitDelay = time.Second
	program.Stdout, program.Stderr = sh.out.file, sh.err.file
	if sh.options.Kind == Interactive {
		program.Stdin = os.Stdin
	}
	sh.flush()
	err := program.Run()
	sh.keepLastLine()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Sys().(syscall.WaitStatus).Signal() == syscall.SIGINT {
		sh.Interrupt() // the shell's own copy of the signal may not have come yet
	}
	return err
}

func (sh *Shell) edit(ctx context.Context, argument string) error {
	if err := sh.needsTerminal(":edit", "edit the cell, or edit the file and :load it"); err != nil {
		return err
	}
	if _, err := strconv.Atoi(cmp.Or(argument, "0")); err != nil {
		path := expandPath(argument)
		if err := sh.openEditor(ctx, path); err != nil {
			return err
		}
		return sh.load(ctx, path)
	}
	input, err := sh.earlierInput(argument)
	if err != nil {
		return err
	}
	input, err = sh.editText(ctx, input)
	if err != nil || input == "" {
		return err
	}
	sh.screen().print(input)
	sh.remember(input)
	return sh.execute(ctx, input)
}

// earlierInput returns the input of that number, or with none the last that was no command.
func (sh *Shell) earlierInput(number string) (string, error) {
	entries := sh.history.Entries()
	if n, err := strconv.Atoi(number); err == nil {
		if n < 1 || n > len(entries) {
			return "", fmt.Errorf("there is no input %d; :history lists them", n)
		}
		return entries[n-1], nil
	}
	for i := len(entries) - 1; i >= 0; i-- {
		if _, _, isCommand := splitCommand(entries[i]); !isCommand {
			return entries[i], nil
		}
	}
	return "", nil
}

func (sh *Shell) editText(ctx context.Context, text string) (string, error) {
	draft, err := os.CreateTemp("", "ferro-*.go")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.WriteString(text + "\n")
	err = errors.Join(err, draft.Close())
	if err != nil {
		return "", err
	}
	if err := sh.openEditor(ctx, draft.Name()); err != nil {
		return "", err
	}
	edited, err := ReadFile(draft.Name())
	return strings.TrimSpace(edited.Code), err
}

func (sh *Shell) openEditor(ctx context.Context, path string) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	if err := sh.runProgram(ctx, editor+` "$1"`, path); err != nil {
		return fmt.Errorf("nothing was run, since %s failed: %w", editor, err)
	}
	return nil
}

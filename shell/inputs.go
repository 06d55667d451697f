package shell

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/interp/complete"
	"github.com/ferro/ferro/shell/editor"
)

func (sh *Shell) quit(context.Context, string) error {
	return cmp.Or(sh.needsTerminal(":quit", "shut the kernel down from the menu"), errQuit)
}

func (sh *Shell) toggleSilent(context.Context, string) error {
	sh.isSilent = !sh.isSilent
	if sh.isSilent {
		sh.err.say("values are not echoed")
	} else {
		sh.err.say("values are echoed")
	}
	return nil
}

func (sh *Shell) remember(input string) {
	if err := sh.history.Add(strings.TrimRight(input, " \t\n")); err != nil {
		sh.err.warn("the history is not being saved: %v", err)
	}
}

func (sh *Shell) listHistory(_ context.Context, argument string) error {
	all := sh.history.Entries()
	last, err := lastRows(all, argument)
	digits := len(strconv.Itoa(len(all)))
	for i, entry := range last {
		code := sh.out.Highlight(termtext.EscapeLines(entry))
		sh.out.say("%*d  %s", digits, len(all)-len(last)+i+1,
			strings.ReplaceAll(code, "\n", "\n  "+strings.Repeat(" ", digits)))
	}
	return err
}

// expandPath reads a command's argument as a path, which may be quoted and may start with ~/.
func expandPath(argument string) string {
	if unquoted, err := strconv.Unquote(argument); err == nil {
		argument = unquoted
	}
	return complete.ExpandHome(argument)
}

func (sh *Shell) load(ctx context.Context, argument string) error {
	file, err := ReadFile(expandPath(argument))
	if err == nil {
		defer sh.sc.Files().UseRerun(&files.Rerun{Report: sh.reportSkippedSave})()
		_, err = sh.run(ctx, file.Path, file.Code, interp.Include)
	}
	return err
}

func (sh *Shell) paste(ctx context.Context, argument string) error {
	if argument != "" {
		file, err := ReadFile(expandPath(argument))
		if err != nil {
			return err
		}
		values, err := sh.run(ctx, file.Path, file.Code, interp.Cell)
		sh.echo(values)
		return err
	}
	if err := sh.needsTerminal(":paste with no file", "paste into a cell"); err != nil {
		return err
	}
	if sh.options.Kind == Interactive {
		sh.screen().say("Paste or type the cell, and end it with Ctrl-D.")
	}
	code, err := sh.await(sh.reader.ReadBlock)
	if errors.Is(err, editor.ErrInterrupted) || err == nil && strings.TrimSpace(code) == "" {
		return nil
	}
	if err != nil {
		return err
	}
	sh.remember(code)
	return sh.runAndEcho(ctx, code)
}

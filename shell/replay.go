package shell

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/units"
	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/shell/display"
)

// loadedMark starts the journal's entry for a script that was loaded. No cell starts with a colon.
const loadedMark = ":load\n"

func (sh *Shell) beginInJournal(code string, mode interp.Mode) {
	if mode == interp.Include {
		code = loadedMark + code
	}
	if err := sh.journal.Begin(code); err != nil {
		sh.err.warn("cells could not be replayed after a crash: %v", err)
	}
}

func cellOfJournal(entry string) cell {
	if code, ok := strings.CutPrefix(entry, loadedMark); ok {
		return cell{code: code, mode: interp.Include}
	}
	return cell{code: entry, mode: interp.Cell}
}

func (sh *Shell) reset(ctx context.Context, _ string) error {
	sh.forget(ctx)
	err := sh.include(ctx)
	sh.err.say("every name and cell is forgotten")
	return err
}

// forget ends the session and starts an empty one.
func (sh *Shell) forget(ctx context.Context) {
	sh.cancelBackground()
	sh.finish(ctx)
	sh.session.Close()
	sh.journal.Remove()
	sh.session, sh.cells, sh.toReplay = sh.newSession(), nil, nil
}

// replay carries out :replay, or resumes one that was interrupted. It goes on past a cell that fails, so that one
// missing file does not lose the rest.
func (sh *Shell) replay(ctx context.Context, _ string) error {
	if len(sh.toReplay) == 0 {
		if err := sh.prepareReplay(ctx); err != nil {
			return err
		}
	}
	defer sh.sc.Files().UseRerun(sh.replayed)()
	total, failed := len(sh.toReplay), 0
	for ; len(sh.toReplay) > 0; sh.toReplay = sh.toReplay[1:] {
		err := sh.rerun(ctx, sh.toReplay[0])
		if _, exited := errors.AsType[*interp.ExitError](err); exited {
			return err
		}
		if err != nil && ctx.Err() != nil {
			sh.toReplay = sh.toReplay[1:]
			sh.err.say("%s left to replay", units.Plural(len(sh.toReplay), "cell"))
			return err
		}
		failed += sh.report(err)
	}
	if failed > 0 {
		return fmt.Errorf("%d of %s failed", failed, units.Plural(total, "cell"))
	}
	return nil
}

// prepareReplay chooses the cells to replay, and starts an empty session. It takes this shell's cells or, if there are
// none, those of the shell that crashed.
func (sh *Shell) prepareReplay(ctx context.Context) error {
	cells := sh.succeededCells()
	if len(cells) == 0 && sh.crash != nil {
		for _, entry := range sh.crash.Cells {
			cells = append(cells, cellOfJournal(entry))
		}
		if sh.crash.Running != "" {
			sh.err.warn("this was running when the shell ended, and is left out:\n%s", cellOfJournal(sh.crash.Running).code)
		}
	}
	if len(cells) == 0 {
		return errors.New("there is no cell to replay")
	}
	sh.forget(ctx)
	sh.toReplay, sh.replayed = cells, &files.Rerun{Replay: true, Report: sh.reportSkippedSave}
	defer sh.sc.Files().UseRerun(sh.replayed)()
	return sh.include(ctx)
}

func (sh *Shell) reportSkippedSave(message string) { sh.err.warn("%s", message) }

func (sh *Shell) rerun(ctx context.Context, c cell) error {
	first, _, hasMore := strings.Cut(strings.TrimSpace(c.code), "\n")
	if hasMore {
		first += " …"
	}
	sh.err.say("%s %s", sh.err.Paint(display.Faint, "replay>"), sh.err.Highlight(termtext.Escape(first)))
	values, err := sh.run(ctx, sh.nextCellName(), c.code, c.mode)
	sh.echo(values)
	return err
}

// closeJournal removes the journal at exit. It keeps it if a signal has ended the shell, since a lost terminal is as
// bad as a crash. It also forgets an earlier crash, once the user has run cells in a shell that offered to replay it.
func (sh *Shell) closeJournal() {
	if _, isSignalled := sh.signals.received(); isSignalled {
		return
	}
	sh.journal.Remove()
	if sh.crash != nil && sh.cellNumber > 0 && len(sh.toReplay) == 0 {
		sh.crash.Forget()
	}
}

package shell

import (
	"context"
	"errors"
	"fmt"
	"strings"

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
	err := sh.startAfresh(ctx)
	sh.err.say("every name and cell is forgotten")
	return err
}

func (sh *Shell) startAfresh(ctx context.Context) error {
	sh.cancelBackground()
	sh.session.Close()
	sh.journal.Remove()
	sh.session, sh.cells = sh.newSession(), nil
	return sh.include(ctx)
}

// replay goes on past a cell that fails, so that one missing file does not lose the rest.
func (sh *Shell) replay(ctx context.Context, _ string) error {
	cells, crash := sh.succeededCells(), sh.crash
	if len(cells) > 0 {
		crash = nil
	} else if crash == nil {
		return errors.New("there is no cell to replay")
	} else {
		for _, entry := range crash.Cells {
			cells = append(cells, cellOfJournal(entry))
		}
	}
	if err := sh.startAfresh(ctx); err != nil {
		return err
	}
	failed, err := sh.rerun(ctx, cells)
	if err != nil {
		return err
	}
	if crash != nil {
		if crash.Running != "" {
			sh.err.warn("this was running when the shell ended, and has not been run again:\n%s", cellOfJournal(crash.Running).code)
		}
		crash.Forget()
		sh.crash = nil
	}
	if failed > 0 {
		return fmt.Errorf("%d of %s failed", failed, display.Plural(len(cells), "cell"))
	}
	return nil
}

func (sh *Shell) rerun(ctx context.Context, cells []cell) (failed int, err error) {
	for _, c := range cells {
		first, _, hasMore := strings.Cut(strings.TrimSpace(c.code), "\n")
		if hasMore {
			first += " …"
		}
		sh.err.say("%s %s", sh.err.Paint(display.Faint, "replay>"), sh.err.Highlight(display.Escape(first)))
		values, err := sh.run(ctx, sh.nextCellName(), c.code, c.mode)
		sh.echo(values)
		if _, exited := errors.AsType[*interp.ExitError](err); exited || err != nil && ctx.Err() != nil {
			return failed, err
		}
		failed += sh.report(err)
	}
	return failed, nil
}

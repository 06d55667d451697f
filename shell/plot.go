package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/shell/plot"
)

// plot runs the expression as it was typed, and after it code that reduces its value to a few rows.
func (sh *Shell) plot(ctx context.Context, expr string) error {
	expr = sh.withLead(expr)
	name, err := sh.session.TypeOf(expr)
	if err != nil {
		return err
	}
	recipe, err := plot.For(sh.typeOfValue(expr), sh.session.NextResult())
	if err != nil {
		return fmt.Errorf("cannot plot %s: %w", name, err)
	}
	values, err := sh.session.Inspect(ctx, sh.nextCellName(), expr+"\n"+recipe.Code)
	if failure, ok := err.(*kernel.Failure); ok { //nolint:errorlint // a task's failure lies further in
		return &kernel.Failure{Cause: failure.Cause,
			Frames: slices.DeleteFunc(slices.Clone(failure.Frames), func(f kernel.Frame) bool {
				return f.File == failure.Frames[len(failure.Frames)-1].File && f.Line > strings.Count(expr, "\n")+1
			})}
	}
	if err != nil {
		return err
	}
	bars, isCut := recipe.Read(values[len(values)-1].Reflect())
	if isCut && recipe.Counts && bars[0].Value == 1 {
		return errors.New("no two elements are the same, so there is nothing to count; Map them to one field first")
	}
	if isCut {
		sh.out.say("the %d largest:", len(bars))
	}
	sh.out.say("%s", cmp.Or(plot.Draw(bars, min(cmp.Or(sh.out.width(), 80), 120), sh.out.Palette),
		"there is nothing to plot"))
	return nil
}

// typeOfValue is nil unless expr is one value.
func (sh *Shell) typeOfValue(expr string) types.Type {
	return sh.session.Probe("probed := "+expr+"\nprobed.Probed", "Probed")
}

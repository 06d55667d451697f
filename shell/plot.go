package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/complete"
	"github.com/ferro/ferro/shell/plot"
)

// plot draws a chart in the terminal or notebook, or in the file that follows a final >.
func (sh *Shell) plot(ctx context.Context, argument string) error {
	expr, file := splitRedirection(argument)
	chart, err := sh.chart(ctx, expr)
	if err != nil {
		return err
	}
	if chart.IsCut {
		sh.out.say("the %d largest:", len(chart.Bars))
	}
	if file == "" {
		text := chart.Text(min(cmp.Or(sh.out.width(), 80), 120), sh.out.Palette)
		if sh.out.output != nil && !chart.IsEmpty() {
			return sh.out.output.Chart(chart, text)
		}
		sh.out.say("%s", text)
		return nil
	}
	picture, err := chart.Picture(plot.Format(strings.ToLower(filepath.Ext(file)[1:])))
	if err == nil {
		err = os.WriteFile(complete.ExpandHome(file), picture, 0o666)
	}
	if err == nil {
		sh.out.say("wrote %s", file)
	}
	return err
}

// splitRedirection takes "EXPR > FILE" apart. A comparison cannot be plotted, so a last > is never one, unless it is
// inside the expression's brackets or strings.
func splitRedirection(argument string) (expr, file string) {
	match := regexp.MustCompile(`(?s)^(.*[^=])>\s*(?:"([^"]+\.\w+)"|([^()"` + "`" + `]+\.\w+))$`).
		FindStringSubmatch(argument)
	if match == nil {
		return argument, ""
	}
	return strings.TrimSpace(match[1]), match[2] + match[3]
}

// chart runs the expression as it was typed, and after it code that reduces its value to a few rows.
func (sh *Shell) chart(ctx context.Context, argument string) (plot.Chart, error) {
	kind, expr := plot.CutKind(argument)
	expr = sh.withLead(expr)
	name, err := sh.session.TypeOf(expr)
	if err != nil {
		return plot.Chart{}, err
	}
	recipe, err := plot.For(kind, sh.typeOfValue(expr), sh.session.NextResult())
	if err != nil {
		return plot.Chart{}, fmt.Errorf("cannot plot %s: %w", name, err)
	}
	values, err := sh.session.Inspect(ctx, sh.nextCellName(), expr+"\n"+recipe.Code)
	if failure, ok := err.(*kernel.Failure); ok { //nolint:errorlint // a task's failure lies further in
		err = &kernel.Failure{Cause: failure.Cause,
			Frames: slices.DeleteFunc(slices.Clone(failure.Frames), func(f kernel.Frame) bool {
				return f.File == failure.Frames[len(failure.Frames)-1].File && f.Line > strings.Count(expr, "\n")+1
			})}
	}
	if err != nil {
		return plot.Chart{}, err
	}
	chart := recipe.Read(values[len(values)-1].Reflect())
	if chart.HasTooManyLines {
		return plot.Chart{}, fmt.Errorf("cannot plot %s: %w", name, plot.ErrTooManyLines)
	}
	if chart.IsCut && recipe.Counts && chart.Bars[0].Value == 1 {
		err = errors.New("no two elements are the same, so there is nothing to count; Map them to one field first")
	}
	return chart, err
}

// typeOfValue is nil unless expr is one value.
func (sh *Shell) typeOfValue(expr string) types.Type {
	return sh.session.Probe("probed := "+expr+"\nprobed.Probed", "Probed")
}

package shell

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/core/units"
	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp/run/closure"
	"github.com/ferro/ferro/shell/display"
)

func (sh *Shell) explain(ctx context.Context, expr string) error {
	r, err := sh.session.InspectRDD(ctx, sh.nextCellName(), expr)
	if err != nil {
		return err
	}
	stages, err := r.Explain(ctx)
	for i, stage := range stages {
		sh.out.say("%s %s", sh.out.Paint(display.Strong, fmt.Sprintf("stage %d:", i+1)), describeStage(stage))
		sh.out.say("%s", stepTable(stage.Steps).Render(sh.out.width(), false))
		for _, note := range stage.Notes {
			sh.out.say("  %s", termtext.Escape(note))
		}
	}
	return err
}

func describeStage(stage rdd.PlannedStage) string {
	text := units.Plural(stage.Tasks, "task")
	if len(stage.Reads) > 0 {
		var numbers []string
		for _, index := range stage.Reads {
			numbers = append(numbers, strconv.Itoa(index+1))
		}
		text += ", reading the shuffle of " + strings.Join(numbers, " and ")
	}
	switch {
	case stage.IsSkipped && stage.Written == stage.Tasks:
		return text + "; skipped, already shuffled"
	case stage.IsSkipped:
		return text + "; skipped, not needed"
	case stage.Written > 0:
		return text + fmt.Sprintf("; %d already shuffled", stage.Written)
	}
	return text
}

// stepTable has a row for each operation, however many steps the engine makes of it.
func stepTable(steps []rdd.PlannedStep) *display.Table {
	table := display.NewTable()
	var notes []string
	for i, step := range steps {
		for _, c := range step.Closures {
			notes = append(notes, describeSize(c))
		}
		if step.StorageLevel != "" {
			notes = append(notes, fmt.Sprintf("%d of %d cached, %s",
				step.CachedPartitions, step.Partitions, levelName(step.StorageLevel)))
		}
		if i+1 == len(steps) || steps[i+1].Site != step.Site {
			table.Add("", step.Site, strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; "))
			notes = nil
		}
	}
	return table
}

func describeSize(c kernel.Closure) string {
	size, ok := closure.SizeOf(c)
	if !ok {
		return ""
	}
	slices.SortStableFunc(size.Captures, func(a, b closure.Captured) int { return b.Bytes - a.Bytes })
	var parts []string
	for _, captured := range size.Captures {
		if captured.Bytes < 0 {
			parts = append(parts, captured.Name)
		} else {
			parts = append(parts, captured.Name+" "+units.Bytes(int64(captured.Bytes)))
		}
	}
	return "ships " + strings.Join(append(parts, "code "+units.Bytes(int64(size.Code))), ", ")
}

package shell

import (
	"context"
	"fmt"
	"time"

	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/core/units"
	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/shell/display"
)

func (sh *Shell) time(ctx context.Context, code string) error {
	return sh.runRecorded(ctx, code, &rdd.Recording{})
}

func (sh *Shell) runRecorded(ctx context.Context, code string, recording *rdd.Recording) error {
	start := time.Now()
	if err := sh.runAndEcho(recording.Attach(ctx), code); err != nil {
		return err
	}
	jobs, tasks := recording.Counts()
	sh.out.say("took %s, with %s and %s", units.Duration(time.Since(start)),
		units.Plural(jobs, "job"), units.Plural(tasks, "task"))
	return nil
}

// leastShare is the share of the time below which a profile leaves a function or a line out.
const leastShare = 0.01

func (sh *Shell) profile(ctx context.Context, code string) error {
	recording := &rdd.Recording{ProfiledFiles: source.KeyPrefix}
	if err := sh.runRecorded(ctx, code, recording); err != nil {
		return err
	}
	entries := sh.session.Profile(recording.Samples())
	switch _, tasks := recording.Counts(); {
	case tasks == 0:
		sh.out.say("a profile is of tasks, so end the code with an action, such as Count()")
	case len(entries) == 0:
		sh.out.say("the tasks were too short to sample")
	default:
		sh.out.say("%s", profileTable(entries).Render(sh.out.width(), sh.out.Palette))
	}
	return nil
}

func profileTable(entries []interp.ProfileEntry) *display.Table {
	var total time.Duration
	for _, entry := range entries {
		total += entry.Time
	}
	table := display.NewTable("task time", "share", "where")
	add := func(spent time.Duration, where string) {
		if share := float64(spent) / float64(total); share >= leastShare {
			table.Add(units.Duration(spent), termtext.PadLeft(fmt.Sprintf("%.0f%%", 100*share), len("share")), where)
		}
	}
	for _, entry := range entries {
		add(entry.Time, entry.Name)
		for _, line := range entry.Lines {
			place := line.Place
			if line.Callee != "" {
				place += ", in " + line.Callee
			}
			add(line.Time, "  "+place+": "+line.Text)
		}
	}
	return table
}

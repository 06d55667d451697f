package shell

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/core/units"
	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/shell/display"
)

// lastRows returns as many of the last rows as a command's argument asks for.
func lastRows[T any](rows []T, argument string) ([]T, error) {
	n, err := strconv.Atoi(cmp.Or(argument, "20"))
	if err != nil || n < 1 {
		return nil, fmt.Errorf("%q is not a number of rows", argument)
	}
	return rows[max(len(rows)-n, 0):], nil
}

func elapsed(from, to time.Time) string {
	switch {
	case from.IsZero():
		return "-"
	case to.IsZero():
		to = time.Now()
	}
	return units.Duration(to.Sub(from))
}

// size spells a number of bytes so that none at all does not catch the eye.
func size(bytes int64) string {
	if bytes == 0 {
		return "-"
	}
	return units.Bytes(bytes)
}

func taskCount(done, total int, tasks status.TaskCounts) string {
	if tasks.Failed > 0 {
		return fmt.Sprintf("%d/%d, %d failed", done, total, tasks.Failed)
	}
	return fmt.Sprintf("%d/%d", done, total)
}

func (sh *Shell) listJobs(_ context.Context, argument string) error {
	jobs, err := lastRows(sh.sc.Status().Jobs(), argument)
	if err != nil {
		return err
	}
	table := display.NewTable("job", "state", "time", "tasks", "pool", "group", "action")
	for _, job := range jobs {
		state := strings.ToLower(string(job.State))
		if job.Cancelled {
			state = "cancelled"
		}
		tasks := taskCount(job.DoneTasks, job.NumTasks-job.SkippedTasks, job.Tasks)
		table.Add(job.ID, state, elapsed(job.Submitted, job.Ended), tasks, cmp.Or(job.Pool, "default"),
			cmp.Or(job.Group, "-"), job.CallSite)
	}
	sh.out.table(table, "no job has run")
	return nil
}

func (sh *Shell) listStages(_ context.Context, argument string) error {
	stages, err := lastRows(sh.sc.Status().Stages(), argument)
	if err != nil {
		return err
	}
	wasCancelled := map[int]bool{}
	for _, job := range sh.sc.Status().Jobs() {
		for _, id := range job.StageIDs {
			wasCancelled[id] = wasCancelled[id] || job.Cancelled
		}
	}
	table := display.NewTable("stage", "state", "time", "tasks", "read", "shuffled", "spilled", "ends with")
	for _, stage := range stages {
		id, m := strconv.Itoa(stage.ID), stage.Metrics
		if stage.Attempt > 0 {
			id += "." + strconv.Itoa(stage.Attempt)
		}
		state := strings.ToLower(string(stage.State))
		if stage.State == status.Failed && stage.Tasks.Failed == 0 && wasCancelled[stage.ID] {
			state = "cancelled"
		}
		table.Add(id, state, elapsed(stage.Submitted, stage.Ended), taskCount(stage.Done, stage.NumTasks, stage.Tasks),
			size(m.InputBytes+m.ShuffleReadBytes), size(m.ShuffleWriteBytes), size(m.DiskBytesSpilled), stage.CallSite)
	}
	sh.out.table(table, "no stage has run")
	return nil
}

func (sh *Shell) listExecutors(context.Context, string) error {
	table := display.NewTable("executor", "host", "cores", "memory", "cached", "running", "done", "failed", "state")
	for _, e := range sh.sc.Status().Executors() {
		state := "alive"
		switch {
		case !e.Removed.IsZero():
			state = "removed: " + e.RemoveReason
		case e.Draining:
			state = "draining"
		case e.Excluded:
			state = "excluded"
		}
		table.Add(e.ID, e.Host, e.Cores, size(e.Memory), size(e.MemoryUsed+e.DiskUsed),
			e.Tasks.Active, e.Tasks.Completed, e.Tasks.Failed, state)
	}
	sh.out.table(table, "there is no executor yet")
	return nil
}

// levelName turns Spark's description of a storage level into what users write.
func levelName(description string) string {
	for level, name := range map[rdd.StorageLevel]string{rdd.MemoryOnly: "MemoryOnly",
		rdd.MemoryAndDisk: "MemoryAndDisk", rdd.DiskOnly: "DiskOnly"} {
		if level.String() == description {
			return name
		}
	}
	return description
}

func (sh *Shell) listStorage(context.Context, string) error {
	table := display.NewTable("rdd", "level", "partitions", "memory", "disk", "name")
	for _, r := range sh.sc.Status().CachedRDDs() {
		table.Add(r.ID, levelName(r.StorageLevel), fmt.Sprintf("%d/%d", r.CachedPartitions, r.NumPartitions),
			size(r.MemoryUsed), size(r.DiskUsed), cmp.Or(r.Name, r.CallSite.String()))
	}
	sh.out.table(table, "nothing is cached; an RDD is, once an action has run after its Cache")
	return nil
}

func (sh *Shell) listSettings(_ context.Context, part string) error {
	if strings.ContainsAny(part, "= ") {
		return fmt.Errorf("settings are fixed at the start: run ferro --conf %s",
			strings.Join(strings.Fields(strings.ReplaceAll(part, "=", " ")), "="))
	}
	values := sh.sc.Conf().Redacted()
	if part == "" {
		table := display.NewTable()
		for _, key := range slices.Sorted(maps.Keys(values)) {
			table.Add(key, values[key])
		}
		sh.out.table(table, "nothing is set")
		return nil
	}
	var keys []string
	found := false
	for _, row := range conf.Rows() {
		keys = append(keys, row.Key)
		if strings.Contains(strings.ToLower(row.Key), strings.ToLower(part)) {
			found = true
			sh.describeSetting(row, values)
		}
	}
	if value, isSet := values[part]; isSet && !found {
		sh.out.print(part + " = " + value)
	} else if !found {
		return unknownName(part, keys)
	}
	return nil
}

func (sh *Shell) describeSetting(row conf.Row, values map[string]string) {
	state := " is not set"
	if value, isSet := values[row.Key]; isSet {
		state = " = " + termtext.Escape(value)
	} else if row.Default != "" {
		state = " = " + row.Default + " (the default)"
	}
	doc := termtext.Fill(row.Doc+" It takes "+row.Form+".", max(sh.out.width()-2, 0))
	sh.out.say("%s%s\n  %s", sh.out.Paint(display.Strong, row.Key), state, strings.ReplaceAll(doc, "\n", "\n  "))
}

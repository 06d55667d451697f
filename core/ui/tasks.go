package ui

import (
	"strings"
	"time"

	"github.com/ferro/ferro/core/status"
)

type taskTable struct {
	Columns   map[string]column // those that can be sorted by
	Rows      []taskRow
	Pager     pager
	HasErrors bool
}

type column struct {
	Title, Link string
	Order       string // as aria-sort has it; empty unless the table is sorted by this
}

type taskRow struct {
	status.Task
	Duration time.Duration
}

// taskTable reads the sort parameter: a column's name, with a minus before it for the greatest first.
func (p *page) taskTable(tasks status.TaskList) taskTable {
	sortable := []struct {
		name, title string
		key         func(*status.Task) int64
	}{
		{"partition", "Partition", func(t *status.Task) int64 { return int64(t.Partition) }},
		{"started", "Started", func(t *status.Task) int64 { return t.ID }},
		{"duration", "Duration", func(t *status.Task) int64 { return int64(p.Elapsed(t.LaunchTime, t.Ended)) }},
		{"input", "Input", func(t *status.Task) int64 { return t.Metrics.InputBytes }},
		{"read", "Shuffle read", func(t *status.Task) int64 { return t.Metrics.ShuffleReadBytes }},
		{"write", "Shuffle write", func(t *status.Task) int64 { return t.Metrics.ShuffleWriteBytes }},
	}
	chosen, descending := strings.CutPrefix(p.request.FormValue("sort"), "-")
	table := taskTable{Columns: map[string]column{}, Pager: newPager(p.request, tasks.Len())}
	for _, s := range sortable {
		c := column{Title: s.title, Link: linkWith(p.request, "sort", "-"+s.name)}
		switch {
		case s.name != chosen:
		case descending:
			c.Order, c.Link = "descending", linkWith(p.request, "sort", s.name)
			tasks = tasks.SortedBy(func(t *status.Task) int64 { return -s.key(t) })
		default:
			c.Order, tasks = "ascending", tasks.SortedBy(s.key)
		}
		table.Columns[s.name] = c
	}
	for _, task := range tasks.Page(table.Pager.First-1, rowsPerPage) {
		table.Rows = append(table.Rows, taskRow{task, p.Elapsed(task.LaunchTime, task.Ended)})
		table.HasErrors = table.HasErrors || task.Error != ""
	}
	return table
}

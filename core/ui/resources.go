package ui

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/status"
)

// executorTotals sums up the executors that are alive.
type executorTotals struct {
	Count, Cores, Busy           int
	Memory, MemoryUsed, DiskUsed int64
}

func sumExecutors(executors []status.Executor) (t executorTotals) {
	for _, e := range executors {
		if e.Removed.IsZero() {
			t.Count, t.Cores, t.Busy = t.Count+1, t.Cores+e.Cores, t.Busy+e.Tasks.Active
			t.Memory, t.MemoryUsed, t.DiskUsed = t.Memory+e.Memory, t.MemoryUsed+e.MemoryUsed, t.DiskUsed+e.DiskUsed
		}
	}
	return t
}

func showExecutors(p *page) {
	executors := p.Executors()
	slices.SortStableFunc(executors, func(a, b status.Executor) int {
		return first(a.Removed.IsZero(), b.Removed.IsZero())
	})
	part := newPager(p.request, len(executors))
	p.render("Executors", "executors", struct {
		executorTotals
		Rows  []status.Executor
		Pager pager
	}{sumExecutors(executors), pageOf(part, executors), part})
}

func showStorage(p *page) {
	rdds := p.CachedRDDs()
	part := newPager(p.request, len(rdds))
	p.render("Storage", "storage", struct {
		Rows  []status.CachedRDD
		Pager pager
	}{pageOf(part, rdds), part})
}

func showRDD(p *page) {
	rdds := p.CachedRDDs()
	i := slices.IndexFunc(rdds, func(rdd status.CachedRDD) bool { return rdd.ID == p.number("id") })
	if i < 0 {
		p.pages.NotFound(p.w, p.frame, fmt.Sprintf("No partition of RDD %s is cached.", p.request.FormValue("id")))
		return
	}
	blocks := p.Blocks(rdds[i].ID)
	part := newPager(p.request, len(blocks))
	p.render(fmt.Sprint("RDD ", rdds[i].ID), "rdd", struct {
		status.CachedRDD
		Rows  []event.Block
		Pager pager
	}{rdds[i], pageOf(part, blocks), part})
}

func showPools(p *page) {
	data := struct {
		Mode     string
		Running  int
		TaskTime time.Duration
		Rows     []status.Pool
	}{Mode: cmp.Or(p.Application().Settings[conf.SchedulerMode.Key], "FIFO"), Rows: p.Pools()}
	for _, pool := range data.Rows {
		data.Running, data.TaskTime = data.Running+pool.Tasks.Active, data.TaskTime+pool.TaskTime
	}
	p.render("Pools", "pools", data)
}

func showSettings(p *page) {
	data := struct {
		status.Application
		Defaults map[string]string
	}{p.Application(), map[string]string{}}
	for _, row := range conf.Rows() {
		if _, isSet := data.Settings[row.Key]; !isSet && row.Default != "" {
			data.Defaults[row.Key] = row.Default
		}
	}
	p.render("Settings", "settings", data)
}

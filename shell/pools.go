package shell

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/scheduler"
	"github.com/ferro/ferro/core/units"
	"github.com/ferro/ferro/shell/display"
)

func (sh *Shell) listPools(context.Context, string) error {
	if conf.SchedulerMode.Get(sh.sc.Conf()) != "FAIR" {
		sh.out.say("jobs run first in, first out; for pools, start with --conf %s=FAIR", conf.SchedulerMode.Key)
		return nil
	}
	table := display.NewTable("pool", "mode", "weight", "minShare", "running", "done", "task time")
	for _, pool := range sh.sc.Status().Pools() {
		table.Add(pool.Name, pool.Mode, pool.Weight, pool.MinShare, pool.Tasks.Active,
			pool.Tasks.Completed, units.Duration(pool.TaskTime))
	}
	sh.out.table(table, "there is no pool")
	return nil
}

func (sh *Shell) pool(_ context.Context, argument string) error {
	words := strings.Fields(argument)
	if strings.Contains(words[0], "=") {
		return fmt.Errorf("the pool's name comes first: :pool NAME %s", argument)
	}
	info := event.PoolInfo{Name: words[0], Mode: "FIFO", Weight: 1}
	for _, pool := range sh.sc.Status().Pools() {
		if pool.Name == info.Name {
			info = pool.PoolInfo
		}
	}
	for _, word := range words[1:] {
		key, text, _ := strings.Cut(word, "=")
		n, err := strconv.ParseUint(text, 10, 31)
		switch {
		case err == nil && strings.EqualFold(key, "weight") && n > 0:
			info.Weight = int(n)
		case err == nil && strings.EqualFold(key, "minShare"):
			info.MinShare = int(n)
		default:
			return fmt.Errorf("a pool takes weight=N, from 1, and minShare=N, from 0, not %s", word)
		}
	}
	if err := sh.sc.SetPool(info); err != nil {
		return err
	}
	sh.sc.SetLocalProperty(scheduler.PoolProperty, info.Name)
	sh.out.print(fmt.Sprintf("jobs now run in pool %s, of weight %d and minShare %d",
		info.Name, info.Weight, info.MinShare))
	return nil
}

package scheduler

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

const defaultPool = "default"

// pools is the root pool and, under FAIR, the named pools in it.
type pools struct {
	*environment
	root   *pool
	byName map[string]*pool // Under FIFO, each name that a job has asked for leads to the root.
}

// newPools builds the pools for spark.scheduler.mode, as Spark's SchedulableBuilder does.
func newPools(env *environment, mode, file string) (*pools, error) {
	p := &pools{
		environment: env, root: &pool{share: share{name: defaultPool}, fair: mode == "FAIR"}, byName: map[string]*pool{},
	}
	if !p.root.fair {
		p.buildFIFO()
		return p, nil
	}
	return p, p.buildFair(file)
}

// buildFIFO is Spark's FIFOSchedulableBuilder: every task set goes straight into the root pool.
func (p *pools) buildFIFO() { p.byName[defaultPool] = p.root }

// buildFair is Spark's FairSchedulableBuilder. It creates the pools of fairscheduler.xml, if there is such a file, and
// the default pool.
func (p *pools) buildFair(file string) error {
	if file != "" {
		if err := p.read(strings.TrimPrefix(file, "file://")); err != nil {
			return fmt.Errorf("%s: %w", conf.AllocationFile.Key, err)
		}
	}
	if p.byName[defaultPool] == nil {
		p.create(event.PoolInfo{Name: defaultPool, Mode: "FAIR", Weight: 1})
	}
	return nil
}

// named returns the pool for a job that asks for the given one.
func (p *pools) named(name string) *pool {
	name = cmp.Or(name, defaultPool)
	switch {
	case p.byName[name] != nil:
	case p.root.fair:
		p.log.Warnf("pool %q is not defined in fairscheduler.xml; it gets weight 1 and no minimum share, "+
			"and runs its jobs in order", name)
		p.create(event.PoolInfo{Name: name, Mode: "FIFO", Weight: 1})
	default:
		p.log.Warnf("pool %q has no effect, since %s is FIFO; set it to FAIR", name, conf.SchedulerMode.Key)
		p.byName[name] = p.root
	}
	return p.byName[name]
}

func (p *pools) create(info event.PoolInfo) {
	created := &pool{
		share: share{name: info.Name, weight: info.Weight, minShare: info.MinShare}, fair: info.Mode == "FAIR",
		parent: p.root,
	}
	p.byName[info.Name] = created
	p.root.add(created)
	p.bus.Post(&event.PoolAdded{Pool: info})
}

// allocation is a pool as fairscheduler.xml gives it.
type allocation struct {
	Name     string `xml:"name,attr"`
	Mode     string `xml:"schedulingMode"`
	Weight   string `xml:"weight"`
	MinShare string `xml:"minShare"`
}

func (p *pools) read(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var file struct {
		Pools []allocation `xml:"pool"`
	}
	if err := xml.Unmarshal(data, &file); err != nil {
		return fmt.Errorf("%s is not valid XML: %w", path, err)
	}
	for _, a := range file.Pools {
		switch {
		case a.Name == "":
			return fmt.Errorf("%s has a pool with no name", path)
		case p.byName[a.Name] != nil:
			return fmt.Errorf("%s defines pool %q twice", path, a.Name)
		}
		p.create(a.info(func(field, value, form, fallback string) {
			p.log.Warnf("%s: the %s of pool %q is %q, not %s; using %s", path, field, a.Name, value, form, fallback)
		}))
	}
	return nil
}

// info parses the pool's fields. One that is absent or invalid gets its default, and an invalid one is also passed to
// warn.
func (a allocation) info(warn func(field, value, form, fallback string)) event.PoolInfo {
	number := func(field, text string, least int) int {
		text = strings.TrimSpace(text)
		n, err := strconv.ParseInt(text, 10, 32)
		if err == nil && int(n) >= least {
			return int(n)
		}
		if text != "" {
			warn(field, text, fmt.Sprint("a whole number from ", least), strconv.Itoa(least))
		}
		return least
	}
	mode := cmp.Or(strings.ToUpper(strings.TrimSpace(a.Mode)), "FIFO")
	if mode != "FIFO" && mode != "FAIR" {
		warn("schedulingMode", a.Mode, "FIFO or FAIR", "FIFO")
		mode = "FIFO"
	}
	return event.PoolInfo{
		Name: a.Name, Mode: mode, Weight: number("weight", a.Weight, 1), MinShare: number("minShare", a.MinShare, 0),
	}
}

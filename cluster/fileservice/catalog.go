package fileservice

import (
	"sync"

	"github.com/ferro/ferro/core/files/vfs"
	"github.com/ferro/ferro/core/plan"
)

// Catalog is the files and saves that a driver's running stages name. It serves no others.
// The zero value is empty. It is safe for concurrent use.
type Catalog struct {
	mu    sync.Mutex
	paths map[string]int // how many stages name each
	saves map[vfs.Save]int
}

// Allow adds what a stage names, until revoke is called.
func (c *Catalog) Allow(last *plan.Node) (revoke func()) {
	var paths []string
	var saves []vfs.Save
	for n := range last.Lineage {
		switch op := n.Op.(type) {
		case plan.Save:
			saves = append(saves, op.Job.Save)
		case plan.Scan:
			for _, split := range op.Splits {
				for _, piece := range split.Pieces {
					paths = append(paths, piece.Location())
				}
			}
		}
	}
	c.change(paths, saves, 1)
	return func() { c.change(paths, saves, -1) }
}

func (c *Catalog) change(paths []string, saves []vfs.Save, by int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.paths, c.saves = recount(c.paths, paths, by), recount(c.saves, saves, by)
}

func recount[K comparable](counts map[K]int, keys []K, by int) map[K]int {
	if counts == nil {
		counts = map[K]int{}
	}
	for _, key := range keys {
		counts[key] += by
		if counts[key] == 0 {
			delete(counts, key)
		}
	}
	return counts
}

func (c *Catalog) allows(path string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.paths[path] > 0
}

func (c *Catalog) save(id string) (vfs.Save, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for save := range c.saves {
		if save.ID == id {
			return save, true
		}
	}
	return vfs.Save{}, false
}

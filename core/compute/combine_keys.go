package compute

import "github.com/ferro/ferro/core/batch"

// This file has the part of a combiner that finds each row's group.

// findSlots does what Table.Insert does, into c.slots. It looks at as few of the keys as it can.
func (c *combiner) findSlots(keys batch.Column) (fresh []int32) {
	c.slots = sized(c.slots, keys.Len)
	switch {
	case c.key.IsUniform(keys):
		fresh = c.table.Insert(keys.Sub(0, 1), c.slots)
		batch.Spread(c.slots)
		return fresh
	case c.hasIndexes && !c.table.Dense():
		return c.findByIndexes(keys)
	}
	c.limitMemo(c.memo)
	return c.memo.Insert(c.table, keys, c.slots)
}

func (c *combiner) findByIndexes(keys batch.Column) (fresh []int32) {
	misses := c.indexMemo.recall(c.slots)
	if len(misses) == 0 {
		return nil
	}
	c.found, c.keys.Len = sized(c.found, len(misses)), 0
	c.keys = c.key.AppendRows(c.keys, keys, misses)
	fresh = c.table.Insert(c.key.Column(c.keys), c.found)
	for i, miss := range fresh {
		fresh[i] = misses[miss]
	}
	c.indexMemo.remember(c.found, c.slots)
	return fresh
}

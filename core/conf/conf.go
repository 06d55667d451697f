// Package conf holds an application's settings: one table of keys, their syntax and defaults, and where values come
// from.
//
// Each setting is a package variable, which the files named table*.go define with its key, default, syntax and
// description. docs/settings.md is generated from the same table. Load merges the flags, the properties file and the
// environment into a Conf.
//
// A value is checked when it is set, so reading one cannot fail:
//
//	attempts := conf.TaskMaxFailures.Get(c)
package conf

import (
	"fmt"
	"maps"
	"strings"
	"sync"
)

// Conf is a set of values that have been checked. It is safe for concurrent use.
type Conf struct {
	mu     sync.RWMutex
	values map[string]string
}

// New returns a Conf in which every setting has its default.
func New() *Conf { return &Conf{values: map[string]string{}} }

// FromMap returns a Conf with the given values, or the error for the first bad key in sorted order.
func FromMap(values map[string]string) (*Conf, error) {
	c := New()
	for _, key := range sortedKeys(values) {
		if err := c.Set(key, values[key]); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Set checks a value and stores it. As in Spark, an unknown key is kept, unless it starts with "ferro.".
func (c *Conf) Set(key, value string) error {
	value = strings.TrimSpace(value)
	if row, known := table[key]; known {
		if err := row.check(value); err != nil {
			return err
		}
	} else if strings.HasPrefix(key, "ferro.") {
		nearest, _ := nearestKey(key)
		return fmt.Errorf("unknown setting %s; the nearest is %s", key, nearest)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values[key] = value
	return nil
}

// Lookup returns the text of a key's value, else of its default. It reports false if there is neither.
func (c *Conf) Lookup(key string) (string, bool) {
	if value, ok := c.explicit(key); ok {
		return value, true
	}
	row := table[key]
	return row.Default, row.Default != ""
}

// All returns a copy of the values that were set, secrets included.
func (c *Conf) All() map[string]string {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return maps.Clone(c.values)
}

// Clone returns a copy that later changes to c do not reach.
func (c *Conf) Clone() *Conf { return &Conf{values: c.All()} }

func (c *Conf) explicit(key string) (string, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	value, ok := c.values[key]
	return value, ok
}

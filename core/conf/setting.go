package conf

import (
	"fmt"
	"maps"
	"slices"
)

// Row describes one setting for people.
type Row struct {
	Key     string
	Default string // empty if the setting is unset by default
	Form    string // the values that it accepts
	Doc     string

	accepts func(string) bool
}

func (r Row) check(value string) error {
	if !r.accepts(value) {
		return fmt.Errorf("%s cannot be %q: it takes %s", r.Key, value, r.Form)
	}
	return nil
}

// Setting is a row of the table whose values are of type T.
type Setting[T any] struct {
	Key      string
	parse    func(string) (T, bool)
	fallback T
}

// Get returns the setting's value in c, else its default, else the zero value.
func (s Setting[T]) Get(c *Conf) T { return s.GetOr(c, s.fallback) }

// GetOr returns the setting's value in c, or fallback if it was not set.
func (s Setting[T]) GetOr(c *Conf, fallback T) T {
	text, ok := c.explicit(s.Key)
	if !ok {
		return fallback
	}
	value, _ := s.parse(text) // Conf.Set has checked it
	return value
}

// IsSet reports whether c has a value for the setting, as opposed to its default.
func (s Setting[T]) IsSet(c *Conf) bool {
	_, ok := c.explicit(s.Key)
	return ok
}

// table is filled by define while the package's variables are initialised, and only read after that.
var table = map[string]Row{}

func define[T any](key, defaultText string, values syntax[T], doc string) Setting[T] {
	if _, taken := table[key]; taken {
		panic("conf: " + key + " is defined twice")
	}
	table[key] = Row{Key: key, Default: defaultText, Form: values.form, Doc: doc, accepts: func(text string) bool {
		_, ok := values.parse(text)
		return ok
	}}
	setting := Setting[T]{Key: key, parse: values.parse}
	if defaultText != "" {
		var ok bool
		setting.fallback, ok = values.parse(defaultText)
		if !ok {
			panic("conf: bad default for " + key)
		}
	}
	return setting
}

// Rows returns the table, sorted by key.
func Rows() []Row {
	rows := make([]Row, 0, len(table))
	for _, key := range sortedKeys(table) {
		rows = append(rows, table[key])
	}
	return rows
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

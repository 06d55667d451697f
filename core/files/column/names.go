package column

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/ferro/ferro/core/spelling"
)

// Fold drops what does not count when names are matched: case, spaces and underscores.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// Index finds columns among a file's names.
type Index struct {
	names         []string
	exact, folded map[string][]int
}

// NewIndex keeps names.
func NewIndex(names []string) Index {
	index := Index{names, make(map[string][]int, len(names)), make(map[string][]int, len(names))}
	for i, name := range names {
		folded := Fold(name)
		index.exact[name], index.folded[folded] = append(index.exact[name], i), append(index.folded[folded], i)
	}
	return index
}

// matches returns the names that are exactly this one or, if there are none, those that fold to the same.
func (x Index) matches(name string) []int {
	if exact := x.exact[name]; exact != nil {
		return exact
	}
	return x.folded[Fold(name)]
}

// Has reports whether the column is among the names, even if more than once.
func (x Index) Has(c Column) bool { return len(x.matches(c.Name)) >= max(c.Nth, 1) }

// Find returns the position of the column, or -1. It is an error if several names match and no tag chooses one.
func (x Index) Find(c Column) (int, error) {
	switch found := x.matches(c.Name); {
	case !x.Has(c):
		return -1, nil
	case c.Nth > 0 || len(found) == 1:
		return found[max(c.Nth, 1)-1], nil
	default:
		return -1, fmt.Errorf("columns %d (%q) and %d (%q) both match the field %s",
			found[0]+1, x.names[found[0]], found[1]+1, x.names[found[1]], c.Name)
	}
}

// Find is Index.Find for one name.
func Find(names []string, name string) (int, error) { return NewIndex(names).Find(Column{Name: name}) }

// IsNear reports whether a field's name is probably a slip for a column's. Names that differ in a digit, or that are
// short, are more likely to be two columns.
func IsNear(field, column string) bool {
	keep := func(name string, wanted func(rune) bool) string {
		return strings.Map(func(r rune) rune {
			if wanted(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, name)
	}
	if keep(field, unicode.IsDigit) != keep(column, unicode.IsDigit) {
		return false
	}
	a, b := []rune(keep(field, unicode.IsLetter)), []rune(keep(column, unicode.IsLetter))
	allowed := 0
	if max(len(a), len(b)) >= 5 {
		allowed = 1
	}
	return len(a) > 0 && max(len(a)-len(b), len(b)-len(a)) <= allowed && spelling.Distance(a, b) <= allowed
}

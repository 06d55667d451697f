package column

import (
	"fmt"
	"slices"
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
	names  []string
	folded map[string][]int
}

// NewIndex keeps names.
func NewIndex(names []string) Index {
	index := Index{names, make(map[string][]int, len(names))}
	for i, name := range names {
		folded := Fold(name)
		index.folded[folded] = append(index.folded[folded], i)
	}
	return index
}

// matches returns the names that are exactly this one or, if there are none, those that fold to the same.
func (x Index) matches(name string) []int {
	loose := x.folded[Fold(name)]
	if len(loose) <= 1 {
		return loose
	}
	if exact := slices.DeleteFunc(slices.Clone(loose), func(i int) bool { return x.names[i] != name }); len(exact) > 0 {
		return exact
	}
	return loose
}

// Has reports whether the column is among the names, even if more than once.
func (x Index) Has(c Column) bool { return len(x.matches(c.Name)) >= max(c.Nth, 1) }

// Find returns the position of the column, or -1. It is an error if several names match and no tag chooses one.
func (x Index) Find(c Column) (int, error) {
	found := x.matches(c.Name)
	if len(found) < max(c.Nth, 1) {
		return -1, nil
	}
	if c.Nth == 0 && len(found) > 1 {
		return -1, fmt.Errorf("columns %d (%q) and %d (%q) both match the field %s",
			found[0]+1, x.names[found[0]], found[1]+1, x.names[found[1]], c.Name)
	}
	return found[max(c.Nth, 1)-1], nil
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

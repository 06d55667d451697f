package csv

import (
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
)

// guardMark before a cell makes a spreadsheet show it as text.
const guardMark = '\''

// guard says which cells get guardMark when they are saved, and lose it when they are read.
type guard int

const (
	guardNothing  guard = iota // escapeFormulas=false
	guardFormulas              // the default: what a spreadsheet would run
	guardSigns                 // escapeFormulas=true: whatever starts as a formula may, even -5 degrees
)

func guardOf(options *option.Set) guard {
	switch {
	case !options.Given("escapeFormulas"):
		return guardFormulas
	case options.EscapeFormulas:
		return guardSigns
	}
	return guardNothing
}

// callOrPipe finds what lets a cell that starts with a sign run something: a function, or another program.
var callOrPipe = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\pL[\pL\d._]*\(|\|`) })

// covers reports whether a cell needs the mark. One that only has marks before a formula gets another, which is what
// lets a reader take exactly one off and have the original.
func (g guard) covers(cell string) bool {
	if g == guardNothing || cell == "" || cell[0] > '@' || cell[0]-'0' <= 9 {
		return false
	}
	cell = strings.TrimLeft(cell, string(guardMark))
	if g == guardSigns && cell != "" && strings.IndexByte("=+-@\t\r\n", cell[0]) >= 0 {
		return true
	}
	cell = strings.TrimLeft(cell, "\t\r\n") // a spreadsheet passes over these
	return cell != "" && (cell[0] == '=' ||
		strings.IndexByte("+-@", cell[0]) >= 0 && strings.ContainsAny(cell, "(|") && callOrPipe().MatchString(cell))
}

// remove returns the cell as it was before it was saved.
func (g guard) remove(cell string) string {
	if cell != "" && cell[0] == guardMark && g.covers(cell) {
		return cell[1:]
	}
	return cell
}

// isFreeText reports whether a value of type t can be any text, and so a formula.
func isFreeText(use column.Use, t reflect.Type) bool {
	return t.Kind() == reflect.String || use.MayCall(t) && use.IsText(t)
}

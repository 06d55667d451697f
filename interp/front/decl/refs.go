package decl

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ferro/ferro/interp/front/abi"
)

// Local follows the name of a local variable, parameter or type parameter, so that it can hide nothing.
const Local = abi.Mark + "0"

// Ref is a unique name in some text.
type Ref struct {
	Name       string
	Symbol     *Symbol // nil for a name of the API
	start, end int
}

// Refs finds the references in text to symbols and to the API.
func (t *Table) Refs(text string) iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		for at := 0; ; {
			i := strings.Index(text[at:], abi.Mark)
			if i < 0 {
				return
			}
			mark := at + i
			start := len(strings.TrimRightFunc(text[:mark], isNamePart))
			after := text[mark+len(abi.Mark):]
			at = len(text) - len(strings.TrimLeft(after, "0123456789v"))
			number, _, _ := strings.Cut(text[mark+len(abi.Mark):at], "v")
			if number == "0" {
				continue
			}
			id, _ := strconv.Atoi(number)
			if !yield(Ref{text[start:mark], t.ByID(id), start, at}) {
				return
			}
		}
	}
}

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// Rename rewrites each reference in text.
func (t *Table) Rename(text string, rename func(Ref) string) string {
	var out strings.Builder
	at := 0
	for ref := range t.Refs(text) {
		out.WriteString(text[at:ref.start])
		out.WriteString(rename(ref))
		at = ref.end
	}
	return out.String() + text[at:]
}

// Uses lists the symbols that text refers to.
func (t *Table) Uses(text string) []*Symbol {
	var used []*Symbol
	for ref := range t.Refs(text) {
		if ref.Symbol != nil {
			used = append(used, ref.Symbol)
		}
	}
	return used
}

// Reach lists, in order of declaration, roots and all that next leads to from them.
func Reach(roots []*Symbol, next func(*Symbol) []*Symbol) []*Symbol {
	seen := map[*Symbol]bool{}
	var reached []*Symbol
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		if s := queue[0]; !seen[s] {
			seen[s] = true
			reached = append(reached, s)
			queue = append(queue, next(s)...)
		}
	}
	slices.SortFunc(reached, func(a, b *Symbol) int { return a.ID - b.ID })
	return reached
}

// Needed lists what a unit must declare for text: all that it refers to, and the methods of those types.
func (t *Table) Needed(text string, methods *Methods) []*Symbol {
	return Reach(t.Uses(text), func(s *Symbol) []*Symbol {
		return append(t.Uses(s.Code+" "+s.TypeText), methods.Of(s)...)
	})
}

// Called is Needed without the methods that only an interface could call.
func (t *Table) Called(text string) []*Symbol {
	return Reach(t.Uses(text), func(s *Symbol) []*Symbol { return t.Uses(s.Code) })
}

package decl

import (
	"iter"
	"strconv"
	"strings"
	"unicode"

	"github.com/ferro/ferro/interp/front/abi"
)

// Local is the suffix of every local variable, parameter and type parameter. It keeps them from shadowing any name that
// lowering writes.
const Local = abi.Mark + "0"

// Ref is a unique name in some text.
type Ref struct {
	Name       string
	Symbol     *Symbol // nil for a name of the API
	start, end int
}

// refs finds the references in text to symbols and to the API.
func (t *Table) refs(text string) iter.Seq[Ref] {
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
	for ref := range t.refs(text) {
		out.WriteString(text[at:ref.start])
		out.WriteString(rename(ref))
		at = ref.end
	}
	return out.String() + text[at:]
}

package complete

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/interp/front/check"
)

// enclosing returns the index of the bracket that is open at the cursor, or -1.
func enclosing(before []lexeme) int {
	depth := 0
	for i, l := range slices.Backward(before) {
		switch l.kind {
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth++
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth--
			if depth < 0 {
				return i
			}
		}
	}
	return -1
}

// callee returns the name of the function being called if one of its arguments starts at the cursor, or else "".
func (c cursor) callee() string {
	open := enclosing(c.before)
	if open < 1 || c.before[open].kind != token.LPAREN || open != len(c.before)-1 && c.back(1).kind != token.COMMA {
		return ""
	}
	if c.before[open-1].kind == token.RBRACK {
		open = enclosing(c.before[:open-1])
	}
	if open < 1 {
		return ""
	}
	return c.before[open-1].text
}

// fileOptions lists the options of a reader or a save, if the cursor is in a string after its path.
func fileOptions(at cursor) (options []Candidate) {
	if at.back(1).kind == token.COMMA {
		for _, key := range check.OptionsOf(at.callee()) {
			options = append(options, Candidate{Text: key + "="})
		}
	}
	return options
}

func storageLevels(at cursor) []Candidate {
	if at.callee() != "Persist" {
		return nil
	}
	return []Candidate{{Text: "MemoryOnly"}, {Text: "MemoryAndDisk"}, {Text: "DiskOnly"}}
}

// fieldKeys lists a struct's fields, if a key of its literal could start at the cursor.
func fieldKeys(session *interp.Session, at cursor) (keys []Candidate) {
	open := enclosing(at.before)
	if open < 1 || at.before[open].kind != token.LBRACE || at.before[open-1].kind != token.IDENT ||
		open != len(at.before)-1 && at.back(1).kind != token.COMMA {
		return nil
	}
	if open > 1 && at.before[open-2].kind == token.RBRACK { // the elements of a slice or map
		return nil
	}
	t := session.Probe("("+at.before[open-1].text+"{})."+selector, selector)
	if t == nil {
		return nil
	}
	if structure, ok := t.Underlying().(*types.Struct); ok {
		for field := range structure.Fields() {
			keys = append(keys, describe(field))
		}
	}
	return keys
}

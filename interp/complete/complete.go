// Package complete says what could follow the text before the cursor, from the types of what has been declared.
//
// The text is usually unfinished, so it is first only scanned, to find whether the cursor is in a name, a string or a
// comment (cursor.go). After a dot, a made-up selector is put at the cursor, the open brackets are closed, and the
// session's checker gives the type to the left of the dot. In a string, the candidates are paths, import paths,
// settings or options, according to the call around it.
//
// Completion never runs the user's code, and declares nothing in the session.
package complete

import (
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/stdlib"
)

// Candidate is one possible completion.
type Candidate struct {
	Text   string
	Detail string // such as its type
}

// selector is the made-up name that stands at the cursor while the code around it is checked.
const selector = "SelectorAtTheCursor"

// Code returns what could replace code from byte offset start to its end.
func Code(session *interp.Session, code string) (start int, candidates []Candidate) {
	at := locate(code)
	word := code[at.start:]
	switch {
	case at.isInert:
		return at.start, nil
	case at.inString:
		return inString(session, code, at)
	case at.back(1).kind == token.PERIOD:
		return at.start, Matching(word, afterDot(session, code, at))
	}
	if levels := Matching(word, storageLevels(at)); len(levels) > 0 {
		return at.start, levels
	}
	return at.start, Matching(word, append(fieldKeys(session, at), inScope(session, at, word != "")...))
}

// Matching returns the candidates that start with prefix, sorted. If none does, case is ignored.
// Of two with the same text, the earlier is kept.
func Matching(prefix string, candidates []Candidate) []Candidate {
	matches := slices.DeleteFunc(slices.Clone(candidates), func(c Candidate) bool {
		return !strings.HasPrefix(c.Text, prefix)
	})
	if len(matches) == 0 {
		matches = slices.DeleteFunc(slices.Clone(candidates), func(c Candidate) bool {
			return !strings.HasPrefix(strings.ToLower(c.Text), strings.ToLower(prefix))
		})
	}
	slices.SortStableFunc(matches, func(a, b Candidate) int { return strings.Compare(a.Text, b.Text) })
	return slices.CompactFunc(matches, func(a, b Candidate) bool { return a.Text == b.Text })
}

func inString(session *interp.Session, code string, at cursor) (int, []Candidate) {
	typed := code[at.start:]
	switch {
	case at.back(1).kind == token.LPAREN && at.back(2).text == "Conf":
		return at.start, Settings(typed)
	case len(fileOptions(at)) > 0:
		return at.start, Matching(typed, fileOptions(at))
	case len(at.before) > 0 && at.before[0].kind == token.IMPORT && !strings.HasPrefix(typed, "."):
		var packages []Candidate
		for _, path := range append(stdlib.Paths(), session.SuggestImports(typed)...) {
			packages = append(packages, Candidate{Text: path})
		}
		return at.start, Matching(typed, packages)
	}
	start, candidates := Path(code, at.start)
	if code[at.start-1] == '"' {
		for i, c := range candidates {
			quoted := strconv.Quote(c.Text)
			candidates[i].Text = quoted[1 : len(quoted)-1]
		}
	}
	return start, candidates
}

func afterDot(session *interp.Session, code string, at cursor) []Candidate {
	for _, ending := range at.endings() {
		if t := session.Probe(code[:at.start]+selector+ending, selector); t != nil && t != types.Typ[types.Invalid] {
			return membersOf(t)
		}
	}
	if at.back(2).kind == token.IDENT && at.back(3).kind != token.PERIOD {
		if pkg := session.Package(at.back(2).text); pkg != nil {
			return exported(pkg)
		}
	}
	return nil
}

// inScope lists the names that the user has declared. With everything set, it adds those of packages, the API and Go.
func inScope(session *interp.Session, at cursor, everything bool) []Candidate {
	var names []Candidate
	for _, value := range session.Names() {
		names = append(names, Candidate{value.Name, value.Type})
	}
	if !everything {
		return names
	}
	for _, imports := range []map[string]string{session.Imports(), api.AutoImports()} {
		for name, path := range imports {
			names = append(names, Candidate{name, "package " + path})
		}
	}
	names = append(names, Candidate{api.AggregatesName, "the functions of Summarize"})
	names = append(names, exported(api.Package())...)
	for _, name := range types.Universe.Names() {
		names = append(names, Candidate{Text: name})
	}
	for keyword := token.BREAK; keyword.IsKeyword(); keyword++ {
		names = append(names, Candidate{Text: keyword.String()})
	}
	for i, l := range at.before { // the cell's own variables and parameters
		if l.kind == token.IDENT && (i == 0 || at.before[i-1].kind != token.PERIOD) {
			names = append(names, Candidate{Text: l.text})
		}
	}
	return names
}

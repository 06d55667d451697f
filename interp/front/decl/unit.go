package decl

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/api"
)

// Generated is the line directive for code that the user did not type.
const Generated = "/*line /ferro-generated:1:1*/"

// Unit makes a whole file of code and all that it needs. Each of exports names a function that code declares,
// and that Link shares under the same name.
func (t *Table) Unit(code string, exports []string, methods *Methods) string {
	var head, body, link strings.Builder
	for _, s := range t.Needed(code, methods) {
		if s.Kind == Import {
			head.WriteString(s.Code + "\n")
		} else if s.Code != "" {
			body.WriteString(s.Code + "\n")
		}
	}
	body.WriteString(code + "\n" + Generated + "\n")
	for _, name := range exports {
		fmt.Fprintf(&link, "\t%sValue := %[1]s\n\tlink(%[1]q, unsafe%s.Pointer(&%[1]sValue))\n", name, abi.Mark)
	}
	typed := t.withVersions(body.String(), methods)

	var support strings.Builder
	support.WriteString(abi.Interpreted)
	names := t.apiNames(typed, []string{"unsafe"})
	for i := 0; i < len(names); i++ {
		piece := api.PieceNamed(names[i])
		if piece.IsImport {
			head.WriteString(piece.Text)
			continue
		}
		support.WriteString(piece.Text)
		if piece.IsLinked {
			fmt.Fprintf(&link, "\tlink(%q, unsafe%s.Pointer(&%s%[2]s))\n", names[i], abi.Mark, names[i])
		}
		names = t.apiNames(piece.Text, names)
	}
	for _, name := range []string{abi.LayoutRef, abi.PrintRef} {
		fmt.Fprintf(&support, "func %s[T any](p *T) any { return p }\n", name)
	}
	return fmt.Sprintf("package main\n%s%sfunc %s(link func(name string, variable unsafe%s.Pointer)) {\n%s}\n",
		&head, t.unexported(typed+support.String()), abi.EntryName, abi.Mark, &link)
}

// unexported hides functions and variables from the plugin loader, which would look each exported one up under the
// plugin's own path.
func (t *Table) unexported(text string) string {
	return t.Rename(text, func(ref Ref) string {
		_, isHidden := api.Lookup(ref.Name).(*types.Func)
		if ref.Symbol != nil {
			isHidden = (ref.Symbol.Kind == Function || ref.Symbol.Kind == Variable && ref.Symbol.Code != "") &&
				token.IsExported(ref.Name)
		}
		if isHidden {
			return "_" + text[ref.start:ref.end]
		}
		return text[ref.start:ref.end]
	})
}

func (t *Table) apiNames(text string, known []string) []string {
	for ref := range t.Refs(text) {
		if ref.Symbol == nil && !slices.Contains(known, ref.Name) {
			known = append(known, ref.Name)
		}
	}
	return known
}

// withVersions gives methods their plain names, and types a name that tells which methods they have.
// The runtime takes two plugins' types of one name for one type, and keeps the methods of only one of them.
func (t *Table) withVersions(text string, methods *Methods) string {
	typeNames := map[*Symbol]string{}
	return t.Rename(text, func(ref Ref) string {
		switch s := ref.Symbol; {
		case s == nil:
			return ref.Name + abi.Mark
		case s.Kind == Method && methods.IsCurrent(s):
			return s.Name
		case s.Kind == Type:
			if typeNames[s] == "" {
				typeNames[s] = s.Ref() + t.version(s, methods)
			}
			return typeNames[s]
		default:
			return s.Ref()
		}
	})
}

func (t *Table) version(typ *Symbol, methods *Methods) string {
	if methods.latest == 0 {
		return ""
	}
	for _, s := range slices.Backward(t.Needed(typ.Ref(), methods)) {
		if s.Kind == Method {
			return "v" + strconv.Itoa(s.ID)
		}
	}
	return ""
}

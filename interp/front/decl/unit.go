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

// Unit returns a whole Go file that holds some code and all that it depends on. Each of exports names a function that
// the code declares, and that the unit's entry function hands to the host under the same name.
func (t *Table) Unit(code string, uses Dependencies, exports []string, methods *Methods) string {
	var f unitFile
	apiUses := Dependencies{API: []string{"unsafe"}}
	apiUses.AddAPI(uses.API...)
	for _, s := range Needed(uses, methods) {
		f.addSymbol(s)
		apiUses.AddAPI(s.Uses.API...)
	}
	f.declarations.WriteString(code + "\n" + Generated + "\n")
	for _, name := range exports {
		fmt.Fprintf(&f.link, "\t%sValue := %[1]s\n\tlink(%[1]q, %s(&%[1]sValue))\n", name, unsafePointer)
	}
	f.support.WriteString(abi.Interpreted)
	for i := 0; i < len(apiUses.API); i++ { // The loop appends to the list, so it cannot be a range.
		piece := api.PieceNamed(apiUses.API[i])
		f.addPiece(apiUses.API[i], piece)
		apiUses.AddAPI(piece.Uses...)
	}
	for _, name := range []string{abi.LayoutRef, abi.PrintRef} {
		fmt.Fprintf(&f.support, "func %s[T any](p *T) any { return p }\n", name)
	}
	body := t.unexported(t.withVersions(f.declarations.String(), methods) + f.support.String())
	return fmt.Sprintf("package main\n%s%sfunc %s(link func(name string, variable %s)) {\n%s}\n",
		&f.imports, body, abi.EntryName, unsafePointer, &f.link)
}

const unsafePointer = "unsafe" + abi.Mark + ".Pointer"

// unitFile is the parts of a unit, in their order.
type unitFile struct {
	imports      strings.Builder
	declarations strings.Builder // the user's
	support      strings.Builder // the API's
	link         strings.Builder // the body of the entry function
}

func (f *unitFile) addSymbol(s *Symbol) {
	if s.Kind == Import {
		f.imports.WriteString(s.Code + "\n")
	} else if s.Code != "" {
		f.declarations.WriteString(s.Code + "\n")
	}
	for _, name := range s.Errors {
		fmt.Fprintf(&f.link, "\t%slink(%q, %s(new(error(%s.%s))))\n",
			abi.CompiledOnly, abi.SentinelPrefix+s.Path+"."+name, unsafePointer, s.Ref(), name)
	}
}

func (f *unitFile) addPiece(name string, piece api.Piece) {
	if piece.IsImport {
		f.imports.WriteString(piece.Text)
		return
	}
	f.support.WriteString(piece.Text)
	if piece.IsLinked {
		fmt.Fprintf(&f.link, "\tlink(%q, %s(&%[1]s%[3]s))\n", name, unsafePointer, abi.Mark)
	}
}

// unexported puts an underscore before the names of exported functions and variables. The plugin loader would otherwise
// look each one up under the plugin's own path, and fail to find it.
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

// withVersions gives methods their plain names, and adds to each type's name a version that tells which methods it has.
// The runtime treats two plugins' types of one name as one type, and keeps the methods of only one of them.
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
				typeNames[s] = s.Ref() + version(s, methods)
			}
			return typeNames[s]
		default:
			return s.Ref()
		}
	})
}

// version returns the suffix of a type's name: the number of the latest method that the type can reach, if any.
func version(typ *Symbol, methods *Methods) string {
	if methods.latest == 0 {
		return ""
	}
	for _, s := range slices.Backward(Needed(Dependencies{Symbols: []*Symbol{typ}}, methods)) {
		if s.Kind == Method {
			return "v" + strconv.Itoa(s.ID)
		}
	}
	return ""
}

package complete

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/api"
)

// OpenCall is the call whose arguments the cursor is among.
type OpenCall struct {
	Signature  string // Such as "Take(n int) []T".
	Doc        string
	Parameters []string // Each is a part of Signature.
	Argument   int      // Which of them the cursor is at.
}

// Call describes the innermost call that is open at the end of code, or returns nil.
func Call(session *interp.Session, code string) *OpenCall {
	before := locate(code).before
	open := enclosing(before)
	if open < 1 || before[open].kind != token.LPAREN {
		return nil
	}
	nameAt := open - 1
	if before[nameAt].kind == token.RBRACK {
		nameAt = enclosing(before[:nameAt]) - 1
	}
	if nameAt < 0 || before[nameAt].kind != token.IDENT {
		return nil
	}
	name := before[nameAt]
	typeText := typeOfCallee(session, code[:name.offset+len(name.text)], name.text)
	signature, ok := strings.CutPrefix(abi.Unmark(typeText), "func")
	if !ok {
		return nil
	}
	call := &OpenCall{Signature: name.text + signature, Parameters: parametersOf(signature)}
	call.Argument = max(min(countArguments(before[open+1:]), len(call.Parameters)-1), 0)
	if api.IsOperator(api.Lookup(name.text)) {
		_, call.Doc, _ = api.Doc(name.text)
	}
	return call
}

// typeOfCallee returns the type of the function whose name ends the code, or "".
func typeOfCallee(session *interp.Session, code, name string) string {
	for _, ending := range locate(code).endings() {
		if t := session.Probe(code+"."+selector+ending, selector); t != nil {
			return types.TypeString(t.Underlying(), qualify)
		}
	}
	// An operator or a generic function has no type as an expression, but its completion shows its signature.
	_, candidates := Code(session, code)
	if i := slices.IndexFunc(candidates, func(c Candidate) bool { return c.Text == name }); i >= 0 {
		return candidates[i].Detail
	}
	return ""
}

// parametersOf cuts the parameters out of a signature, which may start with type parameters.
func parametersOf(signature string) (parameters []string) {
	declaration := "package p; func f" + signature
	file, err := parser.ParseFile(token.NewFileSet(), "", declaration, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	for _, field := range file.Decls[0].(*ast.FuncDecl).Type.Params.List {
		parameters = append(parameters, declaration[field.Pos()-file.FileStart:field.End()-file.FileStart])
	}
	return parameters
}

// countArguments counts the commas that are inside no further bracket.
func countArguments(lexemes []lexeme) (count int) {
	for i, l := range lexemes {
		if l.kind == token.COMMA && enclosing(lexemes[:i]) < 0 {
			count++
		}
	}
	return count
}

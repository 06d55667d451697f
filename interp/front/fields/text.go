package fields

import (
	"go/ast"
	"go/constant"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ferro/ferro/core/kernel"
)

// This file gives steps to the cutting and making of strings.

// textIndex serves s[i].
func (t *translator) textIndex(e *ast.IndexExpr) expression {
	x, index, at := t.expression(e.X), t.expression(e.Index), t.frame(e.Pos())
	return func(f *frame) value {
		text, i := x(f), index(f)
		f.read(record{text, i}, at)
		return f.risk("string[int]", text, i)
	}
}

// textSlice serves s[low:high].
func (t *translator) textSlice(e *ast.SliceExpr) expression {
	x, low, high, at := t.expression(e.X), always(knownAs(0)), expression(nil), t.frame(e.Pos())
	if e.Low != nil {
		low = t.expression(e.Low)
	}
	if e.High != nil {
		high = t.expression(e.High)
	}
	return func(f *frame) value {
		text, from := x(f), low(f)
		to := computeCall("len(string)", text).orUnknown()
		if high != nil {
			to = high(f)
		}
		f.read(record{text, from, to}, at)
		return f.risk("string[int:int]", text, from, to)
	}
}

// pieces is the slice that a function such as strings.Split gives for some arguments, which have been read.
type pieces struct {
	function  string
	arguments []value
}

func (pieces) isValue() {}

func splitting(function string) model {
	return func(a *analysis, arguments []value, at kernel.Frame) value {
		a.read(record(arguments), at)
		return pieces{function, arguments}
	}
}

func (p pieces) length() value { return computeCall("len("+p.function+")", p.arguments...).orUnknown() }

func (p pieces) at(a *analysis, i value) value {
	return a.risk(p.function+"[int]", append(slices.Clip(p.arguments), i)...)
}

// matchString models the method of a Regexp.
func matchString(a *analysis, arguments []value, at kernel.Frame) value {
	pattern, ok := patternOf(arguments[0])
	if !ok {
		return repeatable(a, arguments, at)
	}
	a.read(arguments[1], at)
	return condition{steps: computeCall("Regexp.MatchString", knownAs(pattern), arguments[1])}
}

// patternOf returns the text of a known Regexp. A formula compiles that again, so it reports false unless the Regexp is
// just what regexp.Compile would give.
func patternOf(v value) (_ string, ok bool) {
	k, isKnown := v.(known)
	if !isKnown || !k.CanInterface() {
		return "", false
	}
	original, _ := reflect.TypeAssert[*regexp.Regexp](k.Value)
	if original == nil {
		return "", false
	}
	again, _ := regexp.Compile(original.String())
	return original.String(), reflect.DeepEqual(again, original)
}

// formatPiece matches plain text and the one verb after it.
var formatPiece = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[^%]|%%)*%[-+0 ]*\d{0,2}(?:\.\d{1,2})?[a-z]`)
})

// formatCall returns nil unless e calls fmt.Sprintf with a constant format, whose verbs suit the numbers and strings
// that follow. It formats each of those by itself.
func (t *translator) formatCall(callee *types.Func, e *ast.CallExpr) expression {
	if callee.FullName() != "fmt.Sprintf" || len(e.Args) < 2 || t.Info.Types[e.Args[0]].Value == nil {
		return nil
	}
	rest := constant.StringVal(t.Info.Types[e.Args[0]].Value)
	var formats, functions []string
	for _, argument := range e.Args[1:] {
		format := formatPiece().FindString(rest)
		function := t.formatter(argument, format)
		if function == "" {
			return nil
		}
		formats, functions, rest = append(formats, format), append(functions, function), rest[len(format):]
	}
	if strings.Contains(strings.ReplaceAll(rest, "%%", ""), "%") {
		return nil
	}
	formats[len(formats)-1] += rest
	arguments, at := t.values(e.Args[1:], len(formats)), t.frame(e.Pos())
	return func(f *frame) (text value) {
		f.cost += textCost
		for i, argument := range arguments(f) {
			f.read(argument, at)
			piece := computeCall(functions[i], knownAs(formats[i]), argument).orUnknown()
			if i > 0 {
				piece = compute(text, kernel.Add, piece, types.String)
			}
			text = piece
		}
		return text
	}
}

// formatter names the function of package formula that prints an argument as the verb at the end of format does.
// It returns "" if there is none.
func (t *translator) formatter(argument ast.Expr, format string) string {
	if format == "" || t.mayHaveMethods(argument) {
		return ""
	}
	typ, verb := t.Info.TypeOf(argument), format[len(format)-1:]
	_, isPlain := types.Unalias(typ).(*types.Basic) // Any other, such as a Month, prints its name for %v.
	switch kind := basicKind(typ); {
	case isWideInt(kind) && (verb == "d" || isPlain && strings.Contains("vx", verb)):
		return "fmt.Sprintf(int)"
	case kind == types.Float64 && strings.Contains("vfge", verb):
		return "fmt.Sprintf(float64)"
	case kind == types.String && strings.Contains("vsq", verb):
		return "fmt.Sprintf(string)"
	}
	return ""
}

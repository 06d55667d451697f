// Package loop writes the Go text that runs a site's function over a batch, and defines the request that this text
// takes.
//
// The function is written inside its loop, so that the compiler can inline it. The text is the same in both tiers.
package loop

import (
	"fmt"
	"os"
	"strings"
	"unsafe"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/decl"
)

// Request is one call of a site's loop. Units declare a struct with the same layout, under the name loop.
type Request struct {
	Kind     Kind
	From, To int // the part of In to work on
	At       int // the element being worked on, for an error to name
	Count    int // of the elements that passed, or were used
	Limit    int // the length of Out at which FlatMap stops

	Left, In, Out unsafe.Pointer // the addresses of slices
	Numbers       []int32        // slots, or FlatMap's counts
}

// Kind says which method of kernel.Kernel a request carries out.
type Kind int

// The kinds.
const (
	GiveFunction Kind = iota // runs no loop, but stores the function itself at Out
	Map
	Filter
	FlatMap
	Fold
	FoldSlots
	Zip
	Each
)

// Run and Layouts are the two functions that Text declares.
type (
	// Run takes the addresses of the function's captured variables, and that of a Request.
	Run func(captures []unsafe.Pointer, request unsafe.Pointer)
	// Layouts gives a nil pointer to the type of each captured variable, each top-level variable and each parameter.
	Layouts func() []any
)

// Uses is what the text of Text needs, besides what its site does.
var Uses = decl.Dependencies{API: []string{"loop"}}

// Exports gives the names of the Run and Layouts functions that Text declares for a name.
func Exports(name string) (run, layouts string) { return "run" + name, "layouts" + name }

// trusted is the line directive for the loop itself.
const trusted = "/*line " + abi.Trusted + ":1:1*/"

// siteText is the two functions of a site. Its line directives keep generated code out of the user's backtraces.
const siteText = `$generated
func $run(captures []$pointer, request $pointer) {
$openScopes$trusted$captures$generated${prologue}f := $function
$trusted
l := (*loop$mark)(request)
if l.kind == $giveFunction {
${give}return
}
$loop$closeScopes}
$generated
func $layouts() []any {
${openScopes}return []any{$types}
$closeScopes}
`

// Text declares the functions of a site. Each of typeScopes declares the type parameters of an enclosing generic
// function, and variables lists the top-level ones that the site may use.
func Text(name string, shape *decl.Shape, typeScopes []string, variables []*decl.Symbol) string {
	var openScopes, captures, types strings.Builder
	for _, aliases := range typeScopes {
		openScopes.WriteString("{ " + aliases + "\n")
	}
	addType := func(text string) { fmt.Fprintf(&types, "%s((*%s)(nil)), ", abi.LayoutRef, text) }
	for i, capture := range shape.Captures {
		fmt.Fprintf(&captures, "%s := (*%s)(captures[%d])\n_ = %[1]s\n", capture.Ref, capture.TypeText, i)
		addType(capture.TypeText)
	}
	for _, v := range variables {
		addType(v.TypeText)
	}
	for _, parameter := range shape.Parameters {
		addType(parameter)
	}
	run, layouts := Exports(name)
	parts := map[string]string{
		"run": run, "layouts": layouts, "types": types.String(), "captures": captures.String(), "loop": loopText(shape),
		"openScopes": openScopes.String(), "closeScopes": strings.Repeat("}", len(typeScopes)),
		"prologue": shape.Prologue, "function": shape.Function, "give": giveText(shape),
		"generated": decl.Generated, "trusted": trusted,
		"mark": abi.Mark, "pointer": "unsafe" + abi.Mark + ".Pointer", "giveFunction": fmt.Sprint(int(GiveFunction)),
	}
	return os.Expand(siteText, func(part string) string { return parts[part] })
}

// giveText returns the code for GiveFunction. It is empty if lowering has changed the function's signature, since only
// its own loop can call such a function.
func giveText(shape *decl.Shape) string {
	if shape.ByAddress != nil || shape.StoresResult {
		return ""
	}
	return "*(*" + shape.Signature + ")(l.out) = f\n"
}

// callText calls the function with some elements, and assigns the result to target unless that is empty.
func callText(shape *decl.Shape, target string, arguments ...string) string {
	for i := range arguments {
		if shape.ByAddress != nil && shape.ByAddress[i] {
			arguments[i] = "&" + arguments[i]
		}
	}
	switch list := strings.Join(arguments, ", "); {
	case target == "":
		return "f(" + list + ")"
	case shape.StoresResult:
		return "f(" + list + ", &" + target + ")"
	default:
		return target + " = f(" + list + ")"
	}
}

// eachElement opens the loop over the request's part of in. Its form lets the compiler drop the checks of i.
const eachElement = "in = in[:l.to]\nfor i, to := max(l.from, 0), len(in); i < to; i++ {\n"

// loopText serves every kind that fits the function's signature with as few loops as it can.
// The compiler inlines a much larger function if it is called at one place only.
func loopText(shape *decl.Shape) string {
	params, results := shape.Parameters, shape.Results
	slice := func(name, element string) string { return fmt.Sprintf("%s := *(*[]%s)(l.%[1]s)\n", name, element) }
	switch {
	case shape.Variadic:
	case len(params) == 1 && len(results) == 0:
		return slice("in", params[0]) + eachElement + "l.at = i\n" + callText(shape, "", "in[i]") + "\n}\n"
	case len(params) == 1 && shape.IsTest:
		return slice("in", params[0]) + fmt.Sprintf(`out, tests := *(*[]%s)(l.out), *(*[]bool)(l.out)
filters, count := l.kind == %d, l.count
%sl.at = i
if passes := %s; !filters {
tests[i] = passes
} else if passes {
out[count] = in[i]
count++
}
}
l.count = count
`, params[0], Filter, eachElement, callText(shape, "", "in[i]"))
	case len(params) == 1 && shape.Element != "":
		return slice("in", params[0]) + slice("out", results[0]) + fmt.Sprintf(`flat := *(*[]%s)(l.out)
flattens := l.kind == %d
%sl.at = i
before := len(flat)
if %s result := %s; flattens {
flat = append(flat, result...)
} else {
out[i] = result
continue
}
l.numbers[i] = int32(len(flat) - before)
if l.count = i + 1; len(flat) >= l.limit {
break
}
}
*(*[]%[1]s)(l.out) = flat
`, shape.Element, FlatMap, eachElement, appending(shape), callText(shape, "", "in[i]"))
	case len(params) == 1 && len(results) == 1:
		return slice("in", params[0]) + slice("out", results[0]) +
			"out = out[:l.to]\n" + eachElement + "l.at = i\n" + callText(shape, "out[i]", "in[i]") + "\n}\n"
	case len(params) == 2 && len(results) == 1:
		return slice("left", params[0]) + slice("in", params[1]) + slice("out", results[0]) + pairLoop(shape)
	}
	return ""
}

// pairLoop serves folds and zips.
func pairLoop(shape *decl.Shape) string {
	return foldInRegisters(shape) + fmt.Sprintf(`slots, hasSlots, rowMask := l.numbers, l.kind == %d, 0
if l.kind == %d {
rowMask = -1
}
%sslot := i & rowMask
if hasSlots {
if slot = int(slots[i]); slot < 0 {
continue
}
}
l.at = i
%s
}
`, FoldSlots, Zip, eachElement, callText(shape, "out[slot]", "left[slot]", "in[i]"))
}

// foldInRegisters returns a loop for Fold alone, in which the accumulator can stay in registers. The loop has its own
// copy of the function, so that each copy is called at one place. It is empty if the signature does not allow it.
func foldInRegisters(shape *decl.Shape) string {
	// Two type parameters may still stand for one type.
	if shape.Parameters[0] != shape.Results[0] || shape.StoresResult || shape.ByAddress != nil && shape.ByAddress[0] {
		return ""
	}
	return fmt.Sprintf(`if l.kind == %d {
%sf := %s
%s
acc := left[0]
%sl.at = i
%s
}
out[0] = acc
return
}
`, Fold, decl.Generated, shape.Function, trusted, eachElement, callText(shape, "acc", "acc", "in[i]"))
}

// appending returns the branch of a FlatMap loop that appends straight to the output, without a slice for each element.
// It is empty unless the site has an Appender.
func appending(shape *decl.Shape) string {
	if shape.Appender == "" {
		return ""
	}
	return "flattens {\nflat = " + shape.Appender + "(flat, in[i])\n} else if"
}

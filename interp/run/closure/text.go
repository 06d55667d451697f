package closure

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/decl"
)

// loop is one request to a site's code. Units declare the same struct.
type loop struct {
	kind     int
	from, to int // the part of in to work on
	at       int // the element being worked on, for an error to name
	count    int // of the elements that passed, or were used
	limit    int
	left     unsafe.Pointer // these three are the addresses of slices
	in, out  unsafe.Pointer
	numbers  []int32 // slots, or FlatMap's counts
}

// The kinds of loop.
const (
	giveFunction = iota // no loop: store the function itself at out
	mapLoop
	filterLoop
	flatMapLoop
	foldLoop
	slotsLoop
	zipLoop
	eachLoop
)

const (
	pointer = "unsafe" + abi.Mark + ".Pointer"
	trusted = "/*line " + abi.Trusted + ":1:1*/"
)

// siteText declares the two functions of a site: one runs its loops, and one gives the layouts of what it captures and
// takes.
func siteText(name string, shape *decl.Shape, typeText []string, variables []*decl.Symbol) string {
	opening, closing := "", ""
	for _, aliases := range typeText {
		opening, closing = opening+"{ "+aliases+"\n", closing+"}"
	}
	var captures, layouts strings.Builder
	layout := func(typeText string) { fmt.Fprintf(&layouts, "%s((*%s)(nil)), ", abi.LayoutRef, typeText) }
	for i, capture := range shape.Captures {
		fmt.Fprintf(&captures, "%s := (*%s)(captures[%d])\n_ = %[1]s\n", capture.Ref, capture.TypeText, i)
		layout(capture.TypeText)
	}
	for _, v := range variables {
		layout(v.TypeText)
	}
	if len(shape.Parameters) > 0 {
		layout(shape.Parameters[len(shape.Parameters)-1])
	}
	return fmt.Sprintf(`%[1]s
func run%[2]s(captures []%[3]s, request %[3]s) {
%[4]s%[14]s%[5]s%[1]s%[6]sf := %[7]s
%[14]s
l := (*loop%[8]s)(request)
if l.kind == %[9]d {
*(*%[10]s)(l.out) = f
return
}
%[11]s%[12]s}
%[1]s
func layouts%[2]s() []any {
%[4]sreturn []any{%[13]s}
%[12]s}
`, decl.Generated, name, pointer, opening, &captures, shape.Prologue, shape.Function, abi.Mark, giveFunction, shape.Signature, loopText(shape), closing, &layouts, trusted)
}

// loopText serves every kind that fits the function's signature with one loop.
// The compiler inlines a much larger function if it is called at one place only.
func loopText(shape *decl.Shape) string {
	params, results := shape.Parameters, shape.Results
	slice := func(name, element string) string { return fmt.Sprintf("%s := *(*[]%s)(l.%[1]s)\n", name, element) }
	switch {
	case shape.Variadic:
	case len(params) == 1 && len(results) == 0:
		return slice("in", params[0]) + "for i, to := l.from, l.to; i < to; i++ {\nl.at = i\nf(in[i])\n}\n"
	case len(params) == 1 && shape.IsTest:
		return slice("in", params[0]) + fmt.Sprintf(`out, tests, filters, count := *(*[]%s)(l.out), *(*[]bool)(l.out), l.kind == %d, l.count
for i, to := l.from, l.to; i < to; i++ {
l.at = i
if passes := f(in[i]); !filters {
tests[i] = passes
} else if passes {
out[count] = in[i]
count++
}
}
l.count = count
`, params[0], filterLoop)
	case len(params) == 1 && shape.Element != "":
		return slice("in", params[0]) + slice("out", results[0]) + fmt.Sprintf(`flat, flattens := *(*[]%s)(l.out), l.kind == %d
for i, to := l.from, l.to; i < to; i++ {
l.at = i
before := len(flat)
if %s result := f(in[i]); flattens {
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
`, shape.Element, flatMapLoop, appending(shape))
	case len(params) == 1 && len(results) == 1:
		return slice("in", params[0]) + slice("out", results[0]) +
			"for i, to := l.from, l.to; i < to; i++ {\nl.at = i\nout[i] = f(in[i])\n}\n"
	case len(params) == 2 && len(results) == 1:
		return slice("left", params[0]) + slice("in", params[1]) + slice("out", results[0]) + pairLoop(shape)
	}
	return ""
}

// pairLoop serves folds and zips. Where it can, it takes a run of elements at a time, so that the accumulator stays in
// registers.
func pairLoop(shape *decl.Shape) string {
	run := "acc := left[slot]\nfor {\nl.at = i\nacc = f(acc, in[i])\nif i++; i >= end {\nbreak\n}\n}\nout[slot] = acc\n"
	if shape.Parameters[0] != shape.Results[0] { // two type parameters may still stand for one type
		run = "l.at, _ = i, end\nout[slot] = f(left[slot], in[i])\ni++\n"
	}
	return fmt.Sprintf(`kind, slots := l.kind, l.numbers
for i, to := l.from, l.to; i < to; {
slot, end := i, i+1
if kind == %d {
if slot = int(slots[i]); slot < 0 {
i++
continue
}
} else if kind == %d {
slot, end = 0, to
}
%s}
`, slotsLoop, foldLoop, run)
}

// appending is the branch of the loop that needs no slice for each element, if the function has one.
func appending(shape *decl.Shape) string {
	if shape.Appender == "" {
		return ""
	}
	return "flattens {\nflat = " + shape.Appender + "(flat, in[i])\n} else if"
}

package compute

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// Package fmt recurses through slices, maps and interfaces without a limit, and a stack overflow ends the process.

// maxPrintDepth is far below what overflows the stack.
const maxPrintDepth = 100_000

var errUnprintable = errors.New("an element holds itself, or is nested too deeply to be written as text; " +
	"use SaveAsObjectFile, or Map it to a string")

var printsItself = []reflect.Type{
	reflect.TypeFor[error](), reflect.TypeFor[fmt.Stringer](), reflect.TypeFor[fmt.Formatter](),
}

// isPrintable reports whether %v can print v, which lies at the given depth.
func isPrintable(v reflect.Value, depth int) bool {
	switch {
	case depth > maxPrintDepth:
		return false
	case !v.IsValid() || v.CanInterface() && v.NumMethod() > 0 && slices.ContainsFunc(printsItself, v.Type().Implements):
		return true
	}
	switch v.Kind() {
	case reflect.Pointer: // only the outermost is followed
		return depth > 0 || isPrintable(v.Elem(), 1)
	case reflect.Interface:
		return isPrintable(v.Elem(), depth+min(depth, 1))
	case reflect.Struct:
		return allPrintable(v.NumField(), v.Field, depth)
	case reflect.Slice, reflect.Array:
		return allPrintable(v.Len(), v.Index, depth)
	case reflect.Map:
		for key, value := range v.Seq2() {
			if !isPrintable(key, depth+1) || !isPrintable(value, depth+1) {
				return false
			}
		}
	}
	return true
}

func allPrintable(count int, part func(int) reflect.Value, depth int) bool {
	for i := range count {
		if !isPrintable(part(i), depth+1) {
			return false
		}
	}
	return true
}

package abi

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ferro/ferro/core/kernel"
)

// An operator's hidden argument is the file:line:column of its call. After that may come the only fields that the
// caller uses of the result's elements, as in "/.0/.1.3".

// FormatFields returns what follows the position.
func FormatFields(fields []kernel.Path) string {
	var text []byte
	for _, path := range fields {
		text = append(text, '/')
		for _, index := range path {
			text = fmt.Append(text, ".", index)
		}
	}
	return string(text)
}

// CutFields splits a hidden argument into the position and the fields, of which there are none if all may be used.
func CutFields(argument string) (position string, fields []kernel.Path) {
	column := strings.LastIndexByte(argument, ':') + 1
	parts := strings.Split(argument[column:], "/")
	for _, part := range parts[1:] {
		var path kernel.Path
		for _, step := range strings.Split(part, ".")[1:] {
			index, _ := strconv.Atoi(step) // FormatFields wrote it.
			path = append(path, index)
		}
		fields = append(fields, path)
	}
	return argument[:column] + parts[0], fields
}

package display

import "github.com/ferro/ferro/internal/termtext"

// EscapeLines is termtext.EscapeLines.
func EscapeLines(s string) string { return termtext.EscapeLines(s) }

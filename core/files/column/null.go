package column

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/files/option"
)

// nullSpellings are how R, pandas, databases and spreadsheets write no value. None is a number, a bool or a time.
var nullSpellings = []string{"NA", "N/A", "#N/A", "<NA>", "NULL", "None", "nil", "NaT", `\N`}

// IsNull reports whether text means no value in a column of numbers, bools or times.
// The nullValue option replaces the usual spellings.
func IsNull(text string, options *option.Set) bool {
	if options.NullValues != nil {
		return slices.Contains(options.NullValues, text)
	}
	text = strings.TrimSpace(text)
	return len(text) <= len("#N/A") &&
		slices.ContainsFunc(nullSpellings, func(null string) bool { return strings.EqualFold(text, null) })
}

// isTyped reports whether t is a number, a bool or a time, for which a word such as NA cannot be a value.
func isTyped(t reflect.Type) bool {
	return IsCalendar(t) || IsNumeric(t) || t.Kind() == reflect.Bool && !Reading.IsText(t)
}

// NullTest returns what recognises the texts that mean no value of type t, or nil if any text may be a value. They are
// those of IsNull, the empty text and, except in floats, NaN, which pandas writes for a missing value of any type.
func NullTest(t reflect.Type, options *option.Set) func(text string) bool {
	if !isTyped(t) {
		return nil
	}
	nanIsNull := options.NullValues == nil && !IsFloat(t)
	return func(text string) bool {
		if text != "" && isDigit(text[0]) && options.NullValues == nil {
			return false
		}
		return text == "" || IsNull(text, options) || nanIsNull && strings.EqualFold(text, "NaN")
	}
}

// NullAdvice continues the error of text that a field of type t cannot hold, if the text seems to mean no value.
func NullAdvice(text string, t reflect.Type, options *option.Set) string {
	text = strings.TrimSpace(text)
	usual := IsNull(text, &option.Set{})
	isPlaceholder := slices.Contains([]string{"-", "--", "?", ".", "..", "n.a."}, text) ||
		strings.HasPrefix(text, "#") && strings.HasSuffix(text, "!") // such as #DIV/0!
	switch {
	case usual && options.NullValues == nil && isTyped(t):
		return "; if it means no value, make the field an Option"
	case !usual && !isPlaceholder:
		return ""
	case IsNullable(t):
		return fmt.Sprintf(`; if it means no value, give "nullValue=%s"`, text)
	}
	return fmt.Sprintf(`; if it means no value, give "nullValue=%s" and make the field an Option`, text)
}

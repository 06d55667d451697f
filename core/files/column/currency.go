package column

import (
	"fmt"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/ferro/ferro/core/files/option"
)

// CutCurrency takes the sign off an amount such as $5, -$5 or 2,50 €. Any other text is returned whole, with no sign.
func CutCurrency(text string) (number string, sign rune) {
	amount := LeadingMinus(text)
	unsigned := trimSign(amount)
	if first, size := utf8.DecodeRuneInString(unsigned); isCurrency(first) {
		number, sign = amount[:len(amount)-len(unsigned)]+strings.TrimSpace(unsigned[size:]), first
	} else if last, size := utf8.DecodeLastRuneInString(amount); isCurrency(last) {
		number, sign = strings.TrimSpace(amount[:len(amount)-size]), last
	}
	number = LeadingMinus(number)
	if sign == 0 || !IsNumber(number) {
		return text, 0
	}
	return number, sign
}

func isCurrency(r rune) bool { return r == '$' || r >= utf8.RuneSelf && unicode.Is(unicode.Sc, r) }

// WithoutCurrency takes the column's currency sign off an amount. Another sign stays, and so the text is no number.
func (c Convention) WithoutCurrency(text string) string {
	if c.Currency == 0 {
		return text
	}
	if number, sign := CutCurrency(strings.TrimSpace(text)); sign == c.Currency {
		return number
	}
	return text
}

// amountParser is Parser for a number in a column of amounts.
func (c Convention) amountParser(t reflect.Type, options *option.Set) Parser {
	bare := c
	bare.Currency = 0
	parse := bare.Parser(t, options)
	return func(text string, p unsafe.Pointer) error { return parse(c.WithoutCurrency(text), p) }
}

// UnitAdvice continues the error of text that a field of type t cannot hold, if it is a number with a unit.
func UnitAdvice(text string, t reflect.Type) string {
	if !IsNumeric(t) {
		return ""
	}
	text = strings.TrimSpace(text)
	if _, sign := CutCurrency(text); sign != 0 {
		return fmt.Sprintf("; it is in %c, unlike the first amounts of its column", sign)
	}
	number := strings.TrimRightFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || !isDigit(byte(r)) })
	if unit := strings.TrimSpace(text[len(number):]); unit != "" && IsNumber(number) {
		return fmt.Sprintf("; if %q is its unit, make the field a string, or a type with an UnmarshalText method", unit)
	}
	return ""
}

package column

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// notation is what is known about the decimal mark of a column's numbers.
type notation struct {
	mark        byte // '.' or ',', or 0 if unknown
	given       bool // the mark is the decimal option's, and was not worked out from the file
	commaLikely bool // the mark is unknown, and 1.234 may well be a thousand and more
	whole       bool // the number must be an integer
}

const giveDecimal = `give "decimal=," if numbers are written 1.234,5 or "decimal=." if 1,234.5`

var (
	errTwoMarks = fatal("could have a decimal mark or a mark between thousands, and no other row tells; " +
		giveDecimal)
	errDecimalComma = errors.New("has a decimal comma, unlike the numbers above it; " + giveDecimal)
	// Dropping this one would be no cure, since 1.234 may have been read as a thousand and more in the rows above.
	errDecimalPoint = fatal("has a decimal point, unlike the numbers above it; " + giveDecimal)
)

// certainMark is the character that can only be a decimal mark. If there is none, it is a digit, which is never one.
func (n notation) certainMark() byte {
	if n.mark == 0 && n.commaLikely {
		return '0'
	}
	return cmp.Or(n.mark, '.')
}

// plain rewrites a number as Go spells it: with a decimal point, and no marks between thousands.
func (n notation) plain(text string) (string, error) {
	if !n.whole && n.certainMark() == '.' && isPlain(text) {
		return text, nil
	}
	byPoint, byComma := readings(LeadingMinus(text))
	switch {
	case byPoint == "" && byComma == "":
		return "", errNotNumber
	case byPoint == byComma || n.mark == '.' && byPoint != "":
		return byPoint, nil
	case n.mark == ',' && byComma != "":
		return byComma, nil
	case n.given:
		return "", fmt.Errorf("is not a number whose decimal mark is %q", string(n.mark))
	case n.mark == ',':
		return "", errDecimalPoint
	case byComma == "":
		return byPoint, nil
	case byPoint == "" && n.commaLikely:
		return byComma, nil
	case byPoint == "":
		return "", errDecimalComma
	}
	// The text is 1.234 or 1,234, and nothing is known. In a file with no sign of decimal commas, the first is an
	// ordinary float and the second an ordinary integer.
	if n.commaLikely || n.whole == strings.Contains(byPoint, ".") {
		return "", errTwoMarks
	}
	return byPoint, nil
}

// LeadingMinus respells a negative number as accountants write it, (4) or 4-, as -4. It returns other text unchanged.
func LeadingMinus(text string) string {
	trimmed := strings.TrimSpace(text)
	magnitude, isNegative := strings.CutSuffix(trimmed, "-")
	if strings.HasPrefix(trimmed, "(") && strings.HasSuffix(trimmed, ")") {
		magnitude, isNegative = trimmed[1:len(trimmed)-1], true
	}
	if !isNegative || magnitude == "" {
		return text
	}
	return "-" + magnitude
}

// readings returns a number as Go spells it if its decimal mark is a point, and if it is a comma. Each is empty if the
// text is no number that way.
func readings(text string) (byPoint, byComma string) {
	text = strings.TrimSpace(text)
	if strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		text = typography.Replace(width.Narrow.String(text))
	}
	if text == "" || !isDigit(text[0]) && strings.IndexByte("+-.,", text[0]) < 0 {
		return "", ""
	}
	return respell(text, ".", ", '"), respell(text, ",", ". '")
}

var typography = strings.NewReplacer("−", "-", "’", "'", "\u00a0", " ", "\u202f", " ")

func respell(text, mark, groupMarks string) string {
	whole, fraction, hasFraction := strings.Cut(text, mark)
	if i := strings.IndexAny(whole, groupMarks); i >= 0 {
		if !wellGrouped(whole, whole[i]) {
			return ""
		}
		whole = strings.ReplaceAll(whole, whole[i:i+1], "")
	} else if mark == "." {
		whole, hasFraction = text, false // it needs no change, so spare the copy
	}
	if hasFraction {
		whole += "." + fraction
	}
	if !isPlain(whole) {
		return ""
	}
	return whole
}

// wellGrouped reports whether whole is an integer with a mark between its thousands.
func wellGrouped(whole string, mark byte) bool {
	whole = trimSign(whole)
	for i := range len(whole) {
		if isMark := (len(whole)-i)%4 == 0; isMark && whole[i] != mark || !isMark && !isDigit(whole[i]) {
			return false
		}
	}
	return len(whole) > 4 && len(whole)%4 != 0 && whole[0] != '0'
}

// isPlain reports whether text is a decimal number. Package strconv would also take 2024_01 and 0x1p4.
func isPlain(text string) bool {
	unsigned := trimSign(text)
	rest := trimDigits(unsigned)
	digits := len(unsigned) - len(rest)
	if fraction, ok := strings.CutPrefix(rest, "."); ok {
		rest = trimDigits(fraction)
		digits += len(fraction) - len(rest)
	}
	if rest != "" && rest[0]|0x20 == 'e' {
		exponent := trimSign(rest[1:])
		return digits > 0 && exponent != "" && trimDigits(exponent) == ""
	}
	return digits > 0 && rest == ""
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func trimDigits(text string) string {
	i := 0
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return text[i:]
}

func trimSign(text string) string {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:]
	}
	return text
}

// IsNumber reports whether text is a number with either decimal mark.
func IsNumber(text string) bool {
	byPoint, byComma := readings(text)
	return byPoint != "" || byComma != ""
}

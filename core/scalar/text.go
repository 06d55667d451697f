package scalar

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// maxDecimalText is far more than any Decimal needs, and keeps the work on hostile text small.
const maxDecimalText = 1000

// ParseDecimal reads a number such as 19.90, -.5 or 1.5e3. Its scale is the number of digits after the point.
func ParseDecimal(text string) (Decimal, error) {
	if d, ok := parseShort(text); ok {
		return d, nil
	}
	mantissa, exponentText, hasExponent := strings.Cut(strings.ToLower(text), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	if len(text) > maxDecimalText || strings.ContainsAny(fraction, "+-") {
		return Decimal{}, notDecimal(text)
	}
	unscaled, ok := new(big.Int).SetString(whole+fraction, 10)
	exponent, err := strconv.ParseInt(exponentText, 10, 16)
	if !ok || hasExponent && err != nil {
		return Decimal{}, notDecimal(text)
	}
	d, err := FromBig(unscaled, len(fraction)-int(exponent))
	if err != nil {
		return Decimal{}, fmt.Errorf("%.60q: %w", text, err)
	}
	return d, nil
}

func notDecimal(text string) error { return fmt.Errorf("%.60q is not a decimal number", text) }

// parseShort reads a plain number that is sure to fit an int64, without allocating.
func parseShort(text string) (d Decimal, ok bool) {
	digits, negative := strings.CutPrefix(text, "-")
	if digits == "" || digits == "." || len(digits) >= len(powersOfTen) {
		return Decimal{}, false
	}
	var unscaled int64
	point := -1
	for i := range len(digits) {
		switch c := digits[i]; {
		case c >= '0' && c <= '9':
			unscaled = unscaled*10 + int64(c-'0')
		case c == '.' && point < 0:
			point = i
		default:
			return Decimal{}, false
		}
	}
	if negative {
		unscaled = -unscaled
	}
	if point < 0 {
		return FromInt64(unscaled, 0), true
	}
	return FromInt64(unscaled, len(digits)-point-1), true
}

// Append appends d in full, with no exponent and with Scale digits after the point.
func (d Decimal) Append(text []byte) []byte {
	if d.high < 0 {
		return d.Neg().Append(append(text, '-'))
	}
	var buffer [MaxDigits]byte
	var digits []byte
	if d.high == 0 {
		digits = strconv.AppendUint(buffer[:0], d.low, 10)
	} else {
		digits = append(buffer[:0], joinWords(d.high, d.low).String()...)
	}
	wholeDigits := len(digits) - int(d.places)
	if wholeDigits > 0 {
		text = append(text, digits[:wholeDigits]...)
	} else {
		text = append(text, '0')
	}
	if d.Scale() == 0 {
		return text
	}
	const zeros = "00000000000000000000000000000000000000"
	text = append(text, '.')
	text = append(text, zeros[:max(-wholeDigits, 0)]...)
	text = append(text, digits[max(wholeDigits, 0):]...)
	return append(text, zeros[:d.Scale()-int(d.places)]...)
}

func (d Decimal) String() string { return string(d.Append(nil)) }

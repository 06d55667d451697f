package infer

import (
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/datetime"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/scalar"
)

// Sampler classifies text as a reader with the same options would parse it. It is for one goroutine.
type Sampler struct {
	options     *option.Set
	timeParsers map[column.Convention]column.Parser
}

// NewSampler takes the reader's options.
func NewSampler(options *option.Set) *Sampler {
	return &Sampler{options, map[column.Convention]column.Parser{}}
}

// AddFolder shows t the value of a column=value folder.
func (s *Sampler) AddFolder(t *Type, folder column.Folder) {
	t.values = math.MaxInt // every record has it
	switch kind := s.classify(folder.Value, column.Convention{Decimal: '.'}); {
	case folder.Null():
		t.null = true
	case kind == nullWord:
		t.add(text, folder.Value)
	default:
		t.add(kind, folder.Value)
		t.zoned = true // A folder's name is always saved in one way.
	}
}

func (s *Sampler) classify(cell string, convention column.Convention) kinds {
	if s.options.NullValues == nil && isShortInteger(cell) {
		return integer
	}
	if s.options.NullValues == nil && startsAsISODate(cell) {
		return s.classifyTime(cell, convention)
	}
	plain, err := convention.PlainNumber(cell, s.options)
	switch {
	case column.IsNull(cell, s.options):
		return nullWord
	case strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false"):
		return boolean
	case isCode(cell) && column.IsNumber(cell):
		return text
	case column.LeadingMinus(cell) != cell: // (1) may as well be a footnote, and 65- a range of ages
		return text
	case err == nil:
		return classifyNumber(plain)
	case column.IsNonFinite(cell):
		return nonFinite
	case !column.IsNumber(cell):
		return s.classifyTime(cell, convention)
	case convention.Parser(reflect.TypeFor[int](), s.options)(cell, unsafe.Pointer(new(int))) == nil:
		return groupedInteger
	}
	return twoWayNumber
}

// exactDigits is how many digits a float64 always holds.
const exactDigits = 15

// isShortInteger recognises the commonest cell quickly: a few digits, with no zero before the others.
func isShortInteger(cell string) bool {
	for i := range len(cell) {
		if cell[i]-'0' > 9 {
			return false
		}
	}
	return len(cell) == 1 || len(cell) > 1 && len(cell) <= exactDigits && cell[0] != '0'
}

// startsAsISODate recognises, as quickly, a cell that can be nothing but a date, a time or text.
func startsAsISODate(cell string) bool {
	return len(cell) >= len(time.DateOnly) && cell[4] == '-' && cell[7] == '-' && cell[8]-'0' <= 9
}

// isCode reports whether a number is spelled as a postcode, a phone number, an address or an id such as 2310009E13 is.
// A number would not keep those.
func isCode(cell string) bool {
	digits := strings.TrimPrefix(cell, "-")
	switch {
	case len(digits) > 1 && digits[0] == '0' && digits[1]-'0' <= 9:
		return true
	case strings.ContainsAny(cell, ".,"):
		return column.IsAddress(cell)
	case strings.ContainsAny(cell, "eE"):
		return !strings.ContainsAny(cell, "e+-")
	}
	return strings.ContainsAny(cell, "+ ")
}

// classifyNumber takes a number as Go spells it.
func classifyNumber(plain string) kinds {
	_, fraction, hasPoint := strings.Cut(plain, ".")
	if hasPoint && len(plain) <= exactDigits+1 && !strings.ContainsAny(fraction, "eE") {
		return float
	}
	f, err := strconv.ParseFloat(plain, 64)
	switch {
	case err != nil:
		return text
	case strings.ContainsAny(plain, "eE"):
		return float
	case hasPoint && (significant(strconv.FormatFloat(f, 'f', -1, 64)) == significant(plain) ||
		significant(strconv.FormatFloat(f, 'f', len(fraction), 64)) == significant(plain)):
		return float
	}
	if n, err := strconv.ParseInt(plain, 10, 64); err == nil && max(n, -n) < 1<<53 && n != math.MinInt64 {
		return integer
	} else if err == nil {
		return bigInteger
	}
	switch _, err := scalar.ParseDecimal(plain); {
	case err != nil:
		return text
	case hasPoint:
		return longFloat
	}
	return hugeInteger
}

// significant returns a number's digits from the first to the last that is not zero.
func significant(plain string) string { return strings.Trim(strings.Replace(plain, ".", "", 1), "+-0") }

func (s *Sampler) classifyTime(value string, convention column.Convention) kinds {
	if !startsAsISODate(value) && column.IsNumber(value) { // 20260325 is more likely an id
		return text
	}
	if s.timeParsers[convention] == nil {
		s.timeParsers[convention] = convention.Parser(reflect.TypeFor[time.Time](), s.options)
	}
	var t time.Time
	err := s.timeParsers[convention](value, unsafe.Pointer(&t))
	hour, minute, second := t.Clock()
	switch {
	case column.IsFatal(err):
		return twoWayDate
	case err != nil:
		return text
	case datetime.HasClock(value) || s.options.TimePatterns != nil && hour+minute+second > 0:
		return instant
	}
	return date
}

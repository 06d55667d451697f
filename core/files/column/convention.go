package column

import (
	"cmp"
	"net/netip"
	"reflect"
	"strings"

	"github.com/ferro/ferro/core/files/datetime"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/scalar"
)

// Convention is what a file's own values show about how one of its columns spells numbers and dates. With it, 1.200
// and 04/03/2026 have one meaning. The zero value knows nothing. It is plain data, and travels to executors.
type Convention struct {
	Decimal     byte // '.' or ',', or 0 if no value has shown it
	CommaLikely bool // Decimal is 0, and the file is of a kind that often has decimal commas
	Orders      datetime.Orders
	Currency    rune // the sign that most of its numbers have, or 0
}

func (c Convention) notation(options *option.Set) notation {
	return notation{mark: cmp.Or(options.Decimal, c.Decimal), given: options.Decimal != 0, commaLikely: c.CommaLikely}
}

// PlainNumber rewrites a number of the column as Go spells it.
func (c Convention) PlainNumber(text string, options *option.Set) (string, error) {
	return c.notation(options).plain(text)
}

// Detector works out the conventions of a file's columns from their values, in the order of the file.
type Detector struct {
	options *option.Set
	columns []evidence
	askAt   int // the number of records at which NeedsMore next looks at the evidence

	// ExpectsPoints says that the records ahead are known to show no decimal comma, so none need be searched for one.
	ExpectsPoints bool
}

// evidence counts what one column's values have shown.
type evidence struct {
	numbers, others int
	points, commas  int  // numbers that can be read with only that decimal mark
	twoWayPoint     bool // a number such as 1.234
	twoWayComma     bool // a number such as 1,234
	orders          datetime.Orders
	currency        rune // the first sign that a number has had
	amounts         int  // numbers with that sign
}

// NewDetector takes the options of the file, with its separator settled.
func NewDetector(options *option.Set) *Detector {
	const usualColumns = 8
	return &Detector{options: options, columns: make([]evidence, 0, usualColumns)}
}

// Add records the evidence of one value of a column. Columns are numbered from 0.
func (s *Detector) Add(column int, text string) {
	for len(s.columns) <= column {
		s.columns = append(s.columns, evidence{})
	}
	e := &s.columns[column]
	if s.options.NullValues != nil || !e.addPlain(text, s.options) {
		e.add(text, s.options)
	}
}

func (e *evidence) add(text string, options *option.Set) {
	text = strings.TrimSpace(text)
	if text == "" || IsNull(text, options) {
		return
	}
	if number, sign := CutCurrency(text); sign != 0 && cmp.Or(e.currency, sign) == sign {
		text, e.currency = number, sign
		e.amounts++
	}
	byPoint, byComma := readings(LeadingMinus(text))
	switch {
	case byPoint == "" && (byComma == "" || IsAddress(text)):
		e.others++
		e.orders = e.orders.Narrow(datetime.OrdersOf(text))
		return
	case byPoint == byComma:
	case byComma == "":
		e.points++
	case byPoint == "":
		e.commas++
	case strings.Contains(byPoint, "."):
		e.twoWayPoint = true
	default:
		e.twoWayComma = true
	}
	e.numbers++
}

// addPlain is add for the commonest values, whose evidence shows at a glance. It reports whether text is one of those.
func (e *evidence) addPlain(text string, options *option.Set) bool {
	const digitsOfGroup = 3
	rest := trimDigits(text)
	switch digits := len(text) - len(rest); {
	case text == "":
	case rest == "":
		e.numbers++
	case digits > 0 && rest[0] == '.' && len(rest) > 1 && len(rest) != 1+digitsOfGroup && trimDigits(rest[1:]) == "":
		e.numbers++
		e.points++
	case isLetter(text[0]) && !IsNull(text, options):
		e.others++
	case digits == len("2026") && len(rest) == len("-03-25") && rest[0] == '-' && rest[3] == '-':
		e.others++
	default:
		return false
	}
	return true
}

func isLetter(c byte) bool { return (c|0x20)-'a' <= 'z'-'a' }

// IsAddress reports whether text is an IPv4 address, which may look like a number with points between its thousands.
func IsAddress(text string) bool {
	if strings.Count(text, ".") != 3 {
		return false
	}
	_, err := netip.ParseAddr(text)
	return err == nil
}

// mark is the decimal mark that the column's own numbers show. A column that is mostly text shows none.
func (e evidence) mark() byte {
	switch {
	case e.others > e.numbers || e.points+e.commas == 0:
		return 0
	case e.commas > e.points:
		return ','
	}
	return '.'
}

// Shared is what the columns that show a convention agree on. It serves the columns that show none.
func (s *Detector) Shared() (shared Convention) {
	var point, comma bool
	for _, e := range s.columns {
		point, comma = point || e.mark() == '.', comma || e.mark() == ','
		if e.orders.Settled() {
			shared.Orders |= e.orders
		}
	}
	switch {
	case point && !comma:
		shared.Decimal = '.'
	case comma && !point && s.options.Sep != ",": // between commas, "1,2" is as likely to be a list
		shared.Decimal = ','
	default:
		shared.CommaLikely = comma || s.options.Sep == ";"
	}
	return shared
}

// Conventions returns one for each column that has had a value added.
func (s *Detector) Conventions() []Convention {
	shared, conventions := s.Shared(), make([]Convention, len(s.columns))
	for i, e := range s.columns {
		conventions[i] = Convention{
			Decimal: cmp.Or(e.mark(), shared.Decimal), CommaLikely: shared.CommaLikely, Orders: e.orders.Narrow(shared.Orders),
		}
		if 2*e.amounts > e.numbers+e.others {
			conventions[i].Currency = e.currency
		}
	}
	return conventions
}

// SampledRecords is how many records are searched for a convention that no value has needed yet. Inference searches as
// many, so a type that it chooses can be read.
const SampledRecords = 20_000

// NeedsMore reports whether to go on reading after so many records. Types has what each column will be read as:
// nil if it is not read, or Unknown.
//
// It goes on to the end of the file while a column has a value that cannot be read unless a later one settles it.
// It goes on for a while if a column has not shown its convention, since such a value may still come.
func (s *Detector) NeedsMore(types []reflect.Type, records int) bool {
	if records < s.askAt {
		return true
	}
	for i, c := range s.Conventions() {
		if i >= len(types) || types[i] == nil {
			continue
		}
		inDoubt, unshown := s.lacks(s.columns[i], c, types[i])
		if inDoubt || unshown && records < SampledRecords {
			const longestStride = 1000
			s.askAt = records + min(records, longestStride)
			return true
		}
	}
	return false
}

func (s *Detector) lacks(e evidence, c Convention, t reflect.Type) (inDoubt, unshown bool) {
	if (t == Unknown || IsCalendar(t)) && s.options.TimePatterns == nil {
		inDoubt, unshown = e.orders != 0 && !c.Orders.Settled(), e.numbers+e.others == 0
	}
	if c.notation(s.options).mark == 0 && e.numbers >= e.others && (t == Unknown || IsNumeric(t)) {
		isWhole := IsSigned(t) || IsUnsigned(t)
		inDoubt = inDoubt || e.twoWayPoint && (c.CommaLikely || isWhole) || e.twoWayComma && (c.CommaLikely || !isWhole)
		unshown = unshown || c.CommaLikely || !isWhole && !s.ExpectsPoints
	}
	return inDoubt, unshown || IsNumeric(t) && e.numbers+e.others == 0
}

// Unknown stands for the type of a column that is yet to be inferred.
var Unknown = reflect.TypeFor[any]()

// IsCalendar reports whether t holds a date or a time.
func IsCalendar(t reflect.Type) bool { return IsTime(t) || scalar.IsDate(t) }

// IsNumeric reports whether t is an integer, a float or a Decimal, and has no method of the user's that reads it.
func IsNumeric(t reflect.Type) bool {
	return scalar.IsDecimal(t) || (IsSigned(t) || IsUnsigned(t) || IsFloat(t)) && !Reading.IsText(t)
}

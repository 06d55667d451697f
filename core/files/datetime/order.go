package datetime

import "math/bits"

// Orders is a set of the orders in which a date such as 04/03/26 may give its day, month and year.
// The zero value means that nothing is known, so that any order is possible.
type Orders uint8

// The orders.
const (
	DayFirst Orders = 1 << iota
	MonthFirst
	YearFirst // only with a year of two digits, since a longer one speaks for itself
)

// OrdersOf returns the orders in which text is a valid date. It is zero for text of any other spelling.
func OrdersOf(text string) Orders {
	c := cursor{rest: text}
	date, ok := c.numericDate()
	if !ok || !c.clockAndZone() {
		return 0
	}
	return date.orders()
}

// Narrow keeps the orders that other allows too. It ignores an other that allows none of them: the Reader will
// report that date as the one that contradicts its column.
func (o Orders) Narrow(other Orders) Orders {
	switch {
	case o == 0:
		return other
	case o&other == 0:
		return o
	}
	return o & other
}

// Settled reports whether exactly one order is left.
func (o Orders) Settled() bool { return bits.OnesCount8(uint8(o)) == 1 }

// numericDate is three numbers, of which the first has at most two digits.
type numericDate struct {
	first, second, third int
	shortYear            bool // the third has two digits
	padded               bool // so has the first, which may then be a year
}

func (c *cursor) numericDate() (date numericDate, ok bool) {
	start := len(c.rest)
	if !c.number(&date.first, 1, 2) || c.rest == "" {
		return date, false
	}
	date.padded = start-len(c.rest) == 2
	mark := c.rest[0]
	if mark != '/' && mark != '.' && mark != '-' {
		return date, false
	}
	if !c.takeByte(mark) || !c.number(&date.second, 1, 2) || !c.takeByte(mark) {
		return date, false
	}
	if c.number(&date.third, 4, 4) {
		return date, true
	}
	date.shortYear = true
	isVersion := mark == '.' && start-len(c.rest) < len("dd.MM.") // such as 1.2.10
	return date, !isVersion && c.number(&date.third, 2, 2)
}

// in reads the date in one order. The year is as it was written.
func (d numericDate) in(order Orders) (year, month, day int) {
	switch order {
	case DayFirst:
		return d.third, d.second, d.first
	case MonthFirst:
		return d.third, d.first, d.second
	}
	return d.first, d.second, d.third
}

func (d numericDate) orders() (possible Orders) {
	for order := DayFirst; order <= YearFirst; order <<= 1 {
		if validDate(d.in(order)) && (order != YearFirst || d.shortYear && d.padded) {
			possible |= order
		}
	}
	return possible
}

const giveFormat = `give "dateFormat=" and a pattern such as `

var (
	errTwoOrders = ambiguous("could be day first or month first, and no other row tells; " +
		giveFormat + "dd/MM/yyyy or MM/dd/yyyy")
	errShortYear = ambiguous("has a short year, and no other row tells the order of day, month and year; " +
		giveFormat + "dd/MM/yy, MM/dd/yy or yy/MM/dd")
	errOtherOrder = ambiguous("has its day and month in another order than the dates above it; " +
		giveFormat + "dd/MM/yyyy or MM/dd/yyyy")
	errCentury = ambiguous("has a short year that could be in either century; " + giveFormat +
		"d-MMM-yy, which reads it as 20yy, or read it as a string")
)

// resolve stores the date if all the orders that it and its column allow give the same one.
func (d numericDate) resolve(column Orders, into *parts) error {
	possible := d.orders()
	if possible == 0 {
		return errMismatch
	}
	if column != 0 {
		possible &= column
	}
	if possible == 0 {
		return errOtherOrder
	}
	into.year, into.month, into.day = d.in(possible & -possible)
	for order := DayFirst; order <= YearFirst; order <<= 1 {
		year, month, day := d.in(order)
		switch {
		case possible&order == 0 || year == into.year && month == into.month && day == into.day:
		case d.shortYear:
			return errShortYear
		default:
			return errTwoOrders
		}
	}
	if d.shortYear {
		return into.addCentury()
	}
	return nil
}

// addCentury completes a year of two digits where spreadsheets and POSIX agree on it.
func (p *parts) addCentury() error {
	switch {
	case p.year < 30:
		p.year += 2000
	case p.year >= 69:
		p.year += 1900
	default:
		return errCentury
	}
	return nil
}

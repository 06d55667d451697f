package render

import (
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
)

const (
	manyFields    = 4
	pointersDepth = 2 // Pointers are followed only this deep, since deeper ones often form a cycle.
)

// plainly prints v in a more readable form than that of %v, if it has one, and reports whether it did.
func (p *printer) plainly(v reflect.Value, depth int) bool {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]() && v.CanInterface():
		instant, _ := reflect.TypeAssert[time.Time](v)
		p.out.WriteString(shortTime(instant))
	case p.printsItself(v):
		return false
	case isOption(v.Type()) && v.Field(1).Bool():
		p.value(v.Field(0), depth)
	case isOption(v.Type()):
		p.out.WriteString(none)
	case v.CanFloat() && math.Abs(v.Float()) >= 1e6 && math.Abs(v.Float()) < 1e15:
		p.out.WriteString(strconv.FormatFloat(v.Float(), 'f', -1, v.Type().Bits()))
	case kind == reflect.String && depth > 0:
		text := v.String()[:min(v.Len(), p.limit+1)]
		if text == "" || strings.Contains(text, " ") {
			text = strconv.Quote(text)
		}
		p.out.WriteString(text)
	case kind == reflect.Struct && depth == 0 && namesItsFields(v.Type()):
		p.list("{", v.NumField(), "}", func(i int) {
			p.out.WriteString(v.Type().Field(i).Name + ":")
			p.value(v.Field(i), depth+1)
		})
	case kind == reflect.Pointer && depth > 0 && depth <= pointersDepth && !v.IsNil():
		p.out.WriteString("&")
		p.value(v.Elem(), depth+1)
	default:
		return false
	}
	return true
}

func namesItsFields(t reflect.Type) bool {
	return t.NumField() >= manyFields && !isHandle(t) && !isDateOrDecimal(t)
}

// shortTime formats a time briefly. It omits the zone if that is UTC, and then the clock too if it is midnight. For a
// zone without a name, it prints the offset only once.
func shortTime(t time.Time) string {
	text, isUTC := strings.CutSuffix(t.Round(0).String(), " +0000 UTC")
	if isUTC {
		return strings.TrimSuffix(text, " 00:00:00")
	}
	if offset := t.Format(" -0700"); strings.HasSuffix(text, offset+offset) {
		return strings.TrimSuffix(text, offset)
	}
	return text
}

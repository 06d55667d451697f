package scan

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/scalar"
	"github.com/ferro/ferro/core/units"
)

// String lists the counts that are not zero, as in "2 files and 40 row groups".
func (s Skipped) String() string {
	var parts []string
	for i, count := range []int64{s.Files, s.RowGroups, s.Pages} {
		if count > 0 {
			parts = append(parts, units.Plural(count, []string{"file", "row group", "page"}[i]))
		}
	}
	return strings.Join(parts, " and ")
}

// Name writes the path as a selector, such as Device.OS or Point[0]. It stops at a Date, whose inside is private.
func (p Path) Name(rowType *batch.Type) string {
	var name strings.Builder
	row := rowType.Reflect
	for _, i := range p {
		switch {
		case scalar.IsDate(row):
		case row.Kind() == reflect.Array:
			fmt.Fprintf(&name, "[%d]", i)
			row = row.Elem()
		default:
			name.WriteString("." + row.Field(i).Name)
			row = row.Field(i).Type
		}
	}
	return strings.TrimPrefix(name.String(), ".")
}

// Describe writes the bound as users would, such as `Mode == "AIR" or "SHIP"`.
func (b Bound) Describe(row *batch.Type) string {
	if b.Op == In {
		return b.Field.Name(row) + " is a key of the join"
	}
	if b.Op == Meets {
		return b.Field.Name(row) + " passes the filter's test"
	}
	t, _ := b.Field.Locate(row.Reflect)
	if holder, _ := b.Field[:max(len(b.Field)-1, 0)].Locate(row.Reflect); scalar.IsDate(holder) {
		t = holder
	}
	var values []string
	for _, v := range b.Values {
		values = append(values, v.describe(t))
	}
	return fmt.Sprintf("%s %s %s", b.Field.Name(row), b.Op, strings.Join(values, " or "))
}

func (v Value) describe(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case scalar.IsDate(t):
		return time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int)).Format(time.DateOnly)
	case scalar.IsDecimal(t):
		return v.Decimal.String()
	case t == timeType:
		return v.Time.Format(time.RFC3339Nano)
	case t.Kind() == reflect.String:
		return strconv.Quote(v.Text)
	case t.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Int != 0)
	case zero.CanFloat():
		return strconv.FormatFloat(v.Float, 'g', -1, t.Bits())
	case zero.CanUint():
		return strconv.FormatUint(v.Uint, 10)
	}
	return strconv.FormatInt(v.Int, 10)
}

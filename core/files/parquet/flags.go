package parquet

import (
	"fmt"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/scalar"
)

// flags are the options of a parquet tag that choose the type which a column is saved as.
type flags struct {
	precision, scale int
	unit             time.Duration // 0 if not given
	local            bool
	saveType         string // one of saveTypes, if given
}

// defaultScale is Spark's. A column's type must be the same in every file, so it cannot depend on the values.
const defaultScale = 18

var timeUnits = map[string]time.Duration{"ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond}

func isDecimal(t reflect.Type) bool { return scalar.IsDecimal(t) || t == reflect.TypeFor[big.Rat]() }

// parseFlags reads the options of the tag of a field whose values, within any Options, lists and maps, are of type t.
func parseFlags(options []string, t reflect.Type) (flags, error) {
	f := flags{precision: scalar.MaxDigits, scale: -1}
	for _, text := range options {
		key, value, _ := strings.Cut(text, "=")
		number, err := strconv.ParseUint(value, 10, 8)
		switch {
		case key == "precision" && isDecimal(t) && err == nil:
			f.precision, f.scale = int(number), max(f.scale, 0)
		case key == "scale" && isDecimal(t) && err == nil:
			f.scale = int(number)
		case key == "unit" && column.IsTime(t) && timeUnits[value] != 0:
			f.unit = timeUnits[value]
		case text == "local" && column.IsTime(t):
			f.local = true
		case key == "type" && canSaveAs(value, t):
			f.saveType = value
		default:
			return f, fmt.Errorf("the tag's option %q is not understood for a %s; a parquet tag takes omitempty, "+
				"for a Decimal precision=N and scale=N, for a time.Time local and unit=ms, us or ns, for an int type=int32 "+
				"or another narrow integer, for a time.Duration type=time, and for a string type=uuid or type=json",
				text, column.NameOf(t))
		}
	}
	if f.scale < 0 {
		f.scale = defaultScale
	}
	if f.precision < max(f.scale, 1) || f.precision > scalar.MaxDigits {
		return f, fmt.Errorf("a decimal's precision must be from 1 to %d, and no less than its scale", scalar.MaxDigits)
	}
	return f, nil
}

package column

import (
	"strings"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/files/datetime"
	"github.com/ferro/ferro/core/files/option"
)

// ErrAmbiguousDate matches the errors of dates with several meanings.
var ErrAmbiguousDate = datetime.ErrAmbiguous

func timeParser(options *option.Set, orders datetime.Orders) Parser {
	reader := &datetime.Reader{Patterns: options.TimePatterns, Zone: options.TimeZone, Orders: orders}
	return func(text string, p unsafe.Pointer) (err error) {
		*(*time.Time)(p), err = reader.Read(strings.TrimSpace(text))
		return err
	}
}

func timeFormatter(options *option.Set) Formatter {
	if len(options.TimePatterns) == 0 {
		return func(dst []byte, p unsafe.Pointer) []byte {
			return (*time.Time)(p).In(options.TimeZone).AppendFormat(dst, time.RFC3339Nano)
		}
	}
	return func(dst []byte, p unsafe.Pointer) []byte {
		return options.TimePatterns[0].Append(dst, (*time.Time)(p).In(options.TimeZone))
	}
}

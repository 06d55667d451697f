package wire

import (
	"fmt"
	"hash/crc32"
	"io"
	"reflect"
	"strconv"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/plan"
)

// Schema changes with the fields of what is written by reflection, the operators included.
func Schema() uint32 {
	sum := crc32.NewIEEE()
	fmt.Fprint(sum, strconv.IntSize)
	describe(sum, reflect.TypeFor[struct {
		plan.Stage
		attempt executor.Stage
		event.Metrics
		errorOutline
	}](), map[reflect.Type]bool{})
	for _, op := range plan.Ops {
		fmt.Fprintf(sum, "%T", op)
		describe(sum, reflect.TypeOf(op), map[reflect.Type]bool{})
	}
	return sum.Sum32()
}

func describe(to io.Writer, t reflect.Type, seen map[reflect.Type]bool) {
	fmt.Fprint(to, t.Kind())
	if seen[t] {
		return
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			fmt.Fprint(to, f.Name)
			describe(to, f.Type, seen)
		}
	case reflect.Pointer, reflect.Slice, reflect.Map:
		if t != reflect.TypeFor[*batch.Type]() { // it is not written by its fields
			describe(to, t.Elem(), seen)
		}
	}
}

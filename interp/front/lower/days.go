package lower

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"hash/crc32"
	"time"

	"github.com/ferro/ferro/interp/front/api"
)

// formatDay writes a call of Format whose constant layout shows nothing but the date as a call of the host, which
// remembers the text of each day. It reports false, and writes nothing, for any other call.
func (p *printer) formatDay(call *ast.CallExpr) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || method.Sel.Name != "Format" || len(call.Args) != 1 || !p.isMethodValue(method) {
		return false
	}
	receiver, layout := types.Unalias(p.Info.TypeOf(method.X)), p.Info.Types[call.Args[0]].Value
	isDate := api.Is(receiver, "Date")
	if !isDate && receiver.String() != "time.Time" || layout == nil || !showsOnlyDate(constant.StringVal(layout)) {
		return false
	}
	p.bracketed(p.api("hostFormatDay")+"((", method.X, ")")
	if isDate {
		p.write(".Time()")
	}
	p.bracketed(", ", call.Args[0], ", ")
	p.write(fmt.Sprint(crc32.ChecksumIEEE([]byte(constant.StringVal(layout)))), ")")
	return true
}

// showsOnlyDate tries a layout on two times of one day. Every part of the clock and the zone is written differently
// for the second, and never shorter, so two differences cannot cancel out.
func showsOnlyDate(layout string) bool {
	const offset = -(5*60*60 + 31*60 + 17)
	midnight := time.Date(2001, 2, 3, 0, 0, 0, 0, time.UTC)
	evening := time.Date(2001, 2, 3, 22, 47, 58, 123456789, time.FixedZone("WEST", offset))
	return midnight.Format(layout) == evening.Format(layout)
}

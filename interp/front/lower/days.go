package lower

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"

	"github.com/ferro/ferro/core/scalar"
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
	if !isDate && receiver.String() != "time.Time" || layout == nil {
		return false
	}
	start, showsOnlyDate := scalar.DayLayout(constant.StringVal(layout))
	if !showsOnlyDate {
		return false
	}
	p.bracketed(p.api("hostFormatDay")+"((", method.X, ")")
	if isDate {
		p.write(".Time()")
	}
	p.bracketed(", ", call.Args[0], ", ")
	p.write(fmt.Sprint(start), ")")
	return true
}

package stdlib

import (
	"go/constant"
	"go/token"
	"go/types"
	"os"
	"runtime"
)

// adaptToPlatform gives this machine's values to the constants of os and runtime that vary,
// since the export data describes linux/amd64.
func adaptToPlatform(pkg *types.Package) {
	set := func(name string, value constant.Value) {
		c := pkg.Scope().Lookup(name).(*types.Const)
		*c = *types.NewConst(token.NoPos, pkg, name, c.Type(), value)
	}
	switch pkg.Path() {
	case "runtime":
		set("GOOS", constant.MakeString(runtime.GOOS))
		set("GOARCH", constant.MakeString(runtime.GOARCH))
	case "os":
		for name, flag := range map[string]int{
			"O_APPEND": os.O_APPEND, "O_CREATE": os.O_CREATE, "O_EXCL": os.O_EXCL, "O_SYNC": os.O_SYNC, "O_TRUNC": os.O_TRUNC,
		} {
			set(name, constant.MakeInt64(int64(flag)))
		}
	}
}

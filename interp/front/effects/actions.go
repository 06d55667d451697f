package effects

import (
	"go/types"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/check"
)

// calculating lists the packages that touch nothing but their arguments. None is given a reader or writer of the world
// by code that uses only these.
var calculating = strings.Fields(`strings strconv bytes unicode unicode/utf8 math math/bits math/big math/cmplx math/rand math/rand/v2
	cmp slices maps sort errors regexp time net/netip path container/heap container/list encoding/hex encoding/binary crypto/sha256 hash/fnv`)

// Acts reports whether using obj may do something that must not be done twice.
// The user's own functions are judged one by one, elsewhere.
func Acts(cell *check.Cell, obj types.Object) bool {
	switch obj := obj.(type) {
	case *types.Builtin:
		return obj.Name() == "print" || obj.Name() == "println"
	case *types.Var:
		return !obj.IsField() && obj.Pkg().Path() != "main" && !slices.Contains(calculating, obj.Pkg().Path())
	case *types.Func:
		switch {
		case cell.Symbols[obj.Origin()] != nil || obj.Pkg() == nil:
			return false
		case obj.Pkg() == api.Package():
			return !slices.Contains([]string{"KV", "Some", "None", "OrElse", "Value"}, obj.Name())
		case obj.Pkg().Path() == "fmt":
			return true // it recovers what a String method panics with
		}
		return !slices.Contains(calculating, obj.Pkg().Path()) || obj.Name() == "AfterFunc"
	}
	return false
}

func (a *analysis) noteAction(obj types.Object) { a.acts = a.acts || Acts(a.cell, obj) }

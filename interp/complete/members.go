package complete

import (
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/ferro/ferro/interp/front/api"
)

// membersOf lists what may follow a dot after a value of type t.
func membersOf(t types.Type) []Candidate {
	var members []Candidate
	for _, operator := range api.Operators(t) {
		members = append(members, Candidate{operator.Name(), operatorSignature(operator)})
	}
	for _, field := range fieldsOf(t, map[types.Type]bool{}) {
		members = append(members, describe(field))
	}
	for _, method := range typeutil.IntuitiveMethodSet(t, nil) {
		if isVisible(method.Obj()) {
			members = append(members, describe(method.Obj()))
		}
	}
	return members
}

// fieldsOf lists a struct's own fields and then those that it promotes.
func fieldsOf(t types.Type, seen map[types.Type]bool) []*types.Var {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	structure, ok := t.Underlying().(*types.Struct)
	if !ok || seen[t] {
		return nil
	}
	seen[t] = true
	var own, promoted []*types.Var
	for field := range structure.Fields() {
		if isVisible(field) {
			own = append(own, field)
		}
		if field.Embedded() {
			promoted = append(promoted, fieldsOf(field.Type(), seen)...)
		}
	}
	return append(own, promoted...)
}

func isVisible(member types.Object) bool {
	return member.Exported() || member.Name() != "_" && isUsers(member.Pkg())
}

func isUsers(pkg *types.Package) bool {
	return pkg != nil && pkg != api.Package() && pkg.Path() == "main"
}

func exported(pkg *types.Package) []Candidate {
	var members []Candidate
	for _, name := range pkg.Scope().Names() {
		if member := pkg.Scope().Lookup(name); member.Exported() {
			members = append(members, describe(member))
		}
	}
	return members
}

func describe(object types.Object) Candidate {
	if _, isType := object.(*types.TypeName); isType {
		return Candidate{object.Name(), "type"}
	}
	return Candidate{object.Name(), types.TypeString(object.Type(), qualify)}
}

// operatorSignature leaves out the first parameter, which stands before the dot.
func operatorSignature(operator *types.Func) string {
	signature := operator.Signature()
	var rest []*types.Var
	for i := 1; i < signature.Params().Len(); i++ {
		rest = append(rest, signature.Params().At(i))
	}
	method := types.NewSignatureType(nil, nil, nil, types.NewTuple(rest...), signature.Results(), signature.Variadic())
	return types.TypeString(method, qualify)
}

func qualify(pkg *types.Package) string {
	if pkg != api.Package() && !isUsers(pkg) {
		return pkg.Name()
	}
	return ""
}

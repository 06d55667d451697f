package layout

import (
	"go/types"
	"reflect"
	"slices"
	"sync"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/internal/goruntime"
)

// Universe holds forged types. Units that share a Universe get the same type for declarations that are alike.
type Universe struct {
	mu     sync.Mutex
	forged map[string]*forged
	recent []string // the keys added by the call in progress
}

type forged struct {
	typ                reflect.Type
	ofValue, ofPointer []goruntime.Slot
}

// Method is a method of a forged type, and the slot that its code must be bound to.
type Method struct {
	*types.Selection
	Slot goruntime.Slot
}

// Real returns the run-time type of t.
func (ts *Types) Real(t types.Type) reflect.Type {
	u := ts.universe
	u.mu.Lock()
	defer u.mu.Unlock()
	defer func() { // After a panic, this removes the types that were only half made.
		for _, key := range u.recent {
			delete(u.forged, key)
		}
		u.recent = nil
	}()
	made := ts.real(t)
	u.recent = nil
	return made
}

// Methods returns the methods of T and *T for which a unit provides the code.
func (ts *Types) Methods(t types.Type) []Method {
	ts.Real(t)
	entry, ok := ts.reals.At(t).(*forged)
	if !ok {
		return nil
	}
	var methods []Method
	for i, selection := range ts.methodSet(t) {
		methods = append(methods, Method{selection, entry.ofValue[i]})
	}
	for i, selection := range ts.methodSet(types.NewPointer(t)) {
		methods = append(methods, Method{selection, entry.ofPointer[i]})
	}
	return methods
}

func (ts *Types) real(t types.Type) reflect.Type {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return ts.Shape(t)
	case *types.Pointer:
		return reflect.PointerTo(ts.real(t.Elem()))
	case *types.Slice:
		return reflect.SliceOf(ts.real(t.Elem()))
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), ts.real(t.Elem()))
	case *types.Map:
		return reflect.MapOf(ts.real(t.Key()), ts.real(t.Elem()))
	case *types.Chan:
		directions := [...]reflect.ChanDir{
			types.SendRecv: reflect.BothDir, types.SendOnly: reflect.SendDir, types.RecvOnly: reflect.RecvDir,
		}
		return reflect.ChanOf(directions[t.Dir()], ts.real(t.Elem()))
	case *types.Signature:
		return reflect.FuncOf(ts.realList(t.Params()), ts.realList(t.Results()), t.Variadic())
	case *types.Interface:
		if t.NumMethods() == 0 {
			return reflect.TypeFor[any]()
		}
	case *types.Struct:
		if t.NumFields() == 0 {
			return reflect.TypeFor[struct{}]()
		}
	case *types.Named:
		if ts.IsCompiled(t) {
			return ts.compiled(t)
		}
	}
	return ts.forge(types.Unalias(t)).typ
}

func (ts *Types) realList(list *types.Tuple) []reflect.Type {
	reals := make([]reflect.Type, list.Len())
	for i := range reals {
		reals[i] = ts.real(list.At(i).Type())
	}
	return reals
}

func (ts *Types) forge(t types.Type) *forged {
	if known, ok := ts.reals.At(t).(*forged); ok {
		return known
	}
	u, key := ts.universe, ts.identity(t)
	for ts.keys[key] { // two local types can be declared alike on one line
		key += "'"
	}
	ts.keys[key] = true
	if known := u.forged[key]; known != nil {
		ts.reals.Set(t, known)
		return known
	}
	ofValue, ofPointer := ts.methodSet(t), ts.methodSet(types.NewPointer(t))
	declaration := goruntime.Declaration{
		Text: Text(t), Like: ts.like(t), Methods: len(ofValue), PointerMethods: len(ofPointer),
	}
	if named, ok := t.(*types.Named); ok {
		declaration.Named, declaration.PkgPath = true, named.Obj().Pkg().Path()
	}
	draft := goruntime.Declare(declaration)
	entry := &forged{draft.Type, newSlots(len(ofValue)), newSlots(len(ofPointer))}
	if u.forged == nil {
		u.forged = map[string]*forged{}
	}
	u.forged[key], u.recent = entry, append(u.recent, key)
	ts.reals.Set(t, entry)
	ts.complete(draft, t.Underlying())

	valueMethods, pointerMethods := ts.describe(ofValue, entry.ofValue), ts.describe(ofPointer, entry.ofPointer)
	if !goruntime.IsDirect(declaration.Like) {
		for i, m := range valueMethods {
			at := slices.IndexFunc(pointerMethods, func(p goruntime.Method) bool {
				return p.Name == m.Name && p.PkgPath == m.PkgPath
			})
			valueMethods[i].ViaInterface = pointerMethods[at].Direct
		}
	}
	draft.SetMethods(valueMethods, pointerMethods)
	return entry
}

func (ts *Types) complete(draft *goruntime.Draft, underlying types.Type) {
	switch u := underlying.(type) {
	case *types.Interface:
		var methods []goruntime.Method
		for m := range u.Methods() {
			methods = append(methods, ts.describeMethod(m, m.Signature()))
		}
		draft.SetInterface(methods)
	case *types.Struct:
		if ts.compiledStruct(u) != nil {
			return // it was copied whole
		}
		pkgPath, fields := "", make([]goruntime.Field, u.NumFields())
		for i := range fields {
			f := u.Field(i)
			fields[i] = goruntime.Field{
				Name: abi.Unmark(f.Name()), Tag: u.Tag(i), Type: ts.real(f.Type()), Embedded: f.Embedded(),
			}
			if !f.Exported() {
				pkgPath = f.Pkg().Path()
			}
		}
		draft.SetFields(pkgPath, fields)
	default:
		draft.SetUnderlying(ts.real(u))
	}
}

func newSlots(count int) []goruntime.Slot {
	slots := make([]goruntime.Slot, count)
	for i := range slots {
		var err error
		slots[i], err = goruntime.NewSlot()
		if err != nil {
			panic(Unsupported(err.Error()))
		}
	}
	return slots
}

func (ts *Types) describe(methods []*types.Selection, slots []goruntime.Slot) []goruntime.Method {
	described := make([]goruntime.Method, len(methods))
	for i, m := range methods {
		described[i] = ts.describeMethod(m.Obj().(*types.Func), m.Type())
		described[i].ViaInterface, described[i].Direct = slots[i], slots[i]
	}
	return described
}

func (ts *Types) describeMethod(m *types.Func, signature types.Type) goruntime.Method {
	described := goruntime.Method{Name: m.Name(), Signature: ts.real(signature)}
	if !m.Exported() {
		described.PkgPath = m.Pkg().Path()
	}
	return described
}

// methodSet lists a concrete type's methods in the runtime's order. It leaves out the unexported methods of compiled
// packages, whose code cannot be reached, and generic methods, which the runtime does not know.
func (ts *Types) methodSet(t types.Type) []*types.Selection {
	if types.IsInterface(t) {
		return nil
	}
	var exported, others []*types.Selection
	for m := range types.NewMethodSet(t).Methods() {
		if isGeneric(m.Obj().(*types.Func)) {
			continue
		}
		if m.Obj().Exported() {
			exported = append(exported, m)
		} else if ts.isOwn(m.Obj().Pkg()) {
			others = append(others, m)
		}
	}
	return append(exported, others...)
}

func isGeneric(method *types.Func) bool { return method.Signature().TypeParams().Len() > 0 }

// like returns a template for forging t: a type that has t's kind, layout and equality, and refers to no forged type.
func (ts *Types) like(t types.Type) reflect.Type {
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		return reflect.TypeFor[*byte]()
	case *types.Slice:
		return reflect.TypeFor[[]byte]()
	case *types.Map:
		return reflect.TypeFor[map[int]int]()
	case *types.Chan:
		return reflect.TypeFor[chan int]()
	case *types.Signature:
		word := []reflect.Type{Pointer}
		return reflect.FuncOf(slices.Repeat(word, u.Params().Len()), slices.Repeat(word, u.Results().Len()), false)
	case *types.Interface:
		if u.NumMethods() == 0 {
			return reflect.TypeFor[any]()
		}
		return reflect.TypeFor[error]()
	case *types.Array:
		return reflect.ArrayOf(int(u.Len()), ts.like(u.Elem()))
	case *types.Struct:
		if compiled := ts.compiledStruct(u); compiled != nil {
			return compiled
		}
		return structOf(u.NumFields(), func(i int) reflect.Type { return ts.like(u.Field(i).Type()) })
	}
	return ts.Shape(t)
}

// Forged returns the types that the unit has had forged, under keys that are the same in every process.
func (ts *Types) Forged() map[string]reflect.Type {
	ts.universe.mu.Lock()
	defer ts.universe.mu.Unlock()
	all := map[string]reflect.Type{}
	for key := range ts.keys {
		if entry := ts.universe.forged[key]; entry != nil {
			all[key] = entry.typ
		}
	}
	return all
}

package goruntime

import (
	"encoding/json"
	"fmt"
	"reflect"
	"runtime"
	"testing"
)

func slotFor[F any](t *testing.T, fn F) Slot {
	slot, err := NewSlot()
	if err != nil {
		t.Fatal(err)
	}
	slot.Bind(pointerOf(fn))
	return slot
}

func TestNamedTypeWithAMethod(t *testing.T) {
	level := Declare(Declaration{
		Text: "main.Level", Named: true, PkgPath: "main", Like: reflect.TypeFor[int](), Methods: 1, PointerMethods: 1,
	})
	names := []string{"low", "high"}
	byPointer := slotFor(t, func(p *int) string { return names[*p] })
	method := Method{
		Name: "String", Signature: reflect.TypeFor[func() string](), ViaInterface: byPointer, Direct: byPointer,
	}
	ofValue := method
	ofValue.Direct = slotFor(t, func(n int) string { return names[n] })
	level.SetMethods([]Method{ofValue}, []Method{method})
	runtime.GC()

	list := reflect.MakeSlice(reflect.SliceOf(level.Type), 2, 2)
	list.Index(1).SetInt(1)
	got := fmt.Sprintf("%[1]v %[1]d %[1]T %[2]v %[3]v", list.Interface(), list.Index(1).Addr().Interface(),
		level.Type.Method(0).Func.Call([]reflect.Value{list.Index(0)})[0])
	if got != "[low high] [0 1] []main.Level high low" {
		t.Errorf("got %q", got)
	}
}

func TestRecursiveStruct(t *testing.T) {
	node := Declare(Declaration{Text: "main.Node", Named: true, PkgPath: "main", Like: reflect.TypeFor[struct {
		A int
		B []byte
	}]()})
	node.SetFields("main", []Field{
		{Name: "id", Type: reflect.TypeFor[int]()}, {Name: "Kids", Tag: `json:"k"`, Type: reflect.SliceOf(node.Type)},
	})
	tree := reflect.New(node.Type).Interface()
	if err := json.Unmarshal([]byte(`{"id": 4, "k": [{"k": [{}]}]}`), tree); err != nil {
		t.Fatal(err)
	}
	runtime.GC()
	if got, want := fmt.Sprintf("%T %+[1]v", tree), "*main.Node &{id:0 Kids:[{id:0 Kids:[{id:0 Kids:[]}]}]}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

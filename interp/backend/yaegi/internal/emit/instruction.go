package emit

import (
	"fmt"
	"go/token"

	"golang.org/x/tools/go/ssa"
)

// This file is the allow-list: an instruction that it does not name is refused.

// compute translates an instruction that has a value, or several.
func (f *frame) compute(value ssa.Value) []operand {
	switch v := value.(type) {
	case *ssa.Call:
		return f.call(v)
	case *ssa.TypeAssert:
		return f.assert(v)
	case *ssa.Lookup:
		return f.lookup(v)
	case *ssa.Range:
		return f.startRange(v)
	case *ssa.Next:
		return f.next(v)
	case *ssa.Select:
		return f.choose(v)
	case *ssa.UnOp:
		if v.Op == token.ARROW {
			return f.receive(v)
		}
	}
	return []operand{f.computeOne(value)}
}

func (f *frame) computeOne(value ssa.Value) operand {
	switch v := value.(type) {
	case *ssa.Phi:
		return f.phi(v)
	case *ssa.Extract:
		return f.values[v.Tuple][v.Index]
	case *ssa.ChangeType:
		return f.changeType(v)
	case *ssa.Convert:
		return f.conversion(v)
	case *ssa.BinOp:
		return f.binary(v)
	case *ssa.UnOp:
		return f.unary(v)
	case *ssa.Alloc:
		return f.alloc(v)
	case *ssa.Field:
		return f.field(v)
	case *ssa.FieldAddr:
		return f.fieldAddress(v)
	case *ssa.Index:
		return f.index(v)
	case *ssa.IndexAddr:
		return f.indexAddress(v)
	case *ssa.Slice:
		return f.slice(v)
	case *ssa.SliceToArrayPointer:
		return f.sliceToArray(v)
	case *ssa.MakeSlice:
		return f.makeSlice(v.Type(), f.asInt(v.Len), f.asInt(v.Cap))
	case *ssa.MakeMap:
		return f.makeMap(v)
	case *ssa.MakeChan:
		return f.makeChan(v)
	case *ssa.MakeClosure:
		return f.makeClosure(v)
	case *ssa.MakeInterface:
		return f.makeInterface(v)
	case *ssa.ChangeInterface:
		return f.changeInterface(v, v.X)
	}
	panic(fmt.Sprintf("%T is not known", value))
}

// perform translates an instruction that has no value.
func (f *frame) perform(instruction ssa.Instruction) {
	switch i := instruction.(type) {
	case *ssa.Jump:
		f.edge(0)
	case *ssa.If:
		f.branch(i)
	case *ssa.Return:
		f.leave(i)
	case *ssa.Panic:
		f.panicking(i)
	case *ssa.Store:
		f.store(i)
	case *ssa.MapUpdate:
		f.update(i)
	case *ssa.Send:
		f.send(i)
	case *ssa.Go:
		f.start(i)
	case *ssa.Defer:
		f.postpone(i)
	case *ssa.RunDefers:
		f.runDefers()
	default:
		panic(fmt.Sprintf("%T is not known", instruction))
	}
}

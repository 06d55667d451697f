package aggregate

import (
	"math"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
)

// finisher writes a result from a group's whole state.
type finisher func(result, state unsafe.Pointer) error

// result says how a call's result comes from the state.
type result struct {
	Call
	finish finisher
	count  *part // It counts the rows that were not skipped, if the result can be None.
}

func (r *result) write(out, state unsafe.Pointer) error {
	if r.count != nil {
		fewest := 1
		if r.Func == SampleStdev {
			fewest = 2
		}
		if *stateOf[int](r.count, state) < fewest {
			return nil
		}
		*fieldAt[bool](out, r.ResultOK.Offset) = true
	}
	return r.explain(r.finish(unsafe.Add(out, r.Result.Offset), state))
}

func stateOf[T any](p *part, state unsafe.Pointer) *T { return fieldAt[T](state, p.field.Offset) }

func (a *Aggregator) resultOf(call Call) result {
	r := result{Call: call, finish: a.finisherOf(call)}
	if call.Packing != nil {
		r.finish = unpacking(call, r.finish)
	}
	if call.ResultOK.Type != nil {
		r.count = a.counter(call)
	}
	return r
}

func (a *Aggregator) counter(call Call) *part {
	return a.part(Count, Call{Present: call.Present}, counter{})
}

// finisherOf adds the parts that a call needs to the state.
func (a *Aggregator) finisherOf(call Call) finisher {
	x := call.keptType()
	switch call.Func {
	case Count:
		return giving(a.counter(call), func(count *int) int { return *count })
	case CountIf:
		trueOnly := Call{Present: append(call.Present[:len(call.Present):len(call.Present)], call.X.Offset)}
		return giving(a.counter(trueOnly), func(count *int) int { return *count })
	case CountDistinct:
		return giving(a.part(CountDistinct, call, &distinctCounter{typ: x}), func(s *valueSet) int { return s.values.Len })
	case ApproxCountDistinct:
		return giving(a.part(ApproxCountDistinct, call, &distinctEstimator{typ: x}), (*distinctSketch).count)
	case Sum, Mean:
		return a.sum(call)
	case Stdev, SampleStdev:
		return giving(a.part(Stdev, call, &momentsAdder{floatReader: floatReader{typ: x}}), func(m *Moments) float64 {
			if call.Func == SampleStdev {
				return math.Sqrt(m.Squares / float64(m.Count-1))
			}
			return math.Sqrt(m.Squares / float64(m.Count))
		})
	case Corr:
		pairs := &correlator{floatReader{typ: x}, floatReader{typ: call.By.Type}}
		return giving(a.part(Corr, call, pairs), (*jointMoments).correlation)
	case Median, Quantile:
		if call.Func == Median {
			call.Q = 0.5
		}
		values := a.part(Quantile, call, &quantileLister{floatReader{typ: x}})
		values.quantiles = append(values.quantiles, call.Q)
		return giving(values, func(list *quantileList) float64 { return list.quantile(call.Q) })
	case ApproxQuantile:
		sketch := a.part(ApproxQuantile, call, &quantileSketcher{floatReader{typ: x}})
		return giving(sketch, func(s *quantileSketch) float64 { return s.quantile(call.Q) })
	case List:
		return giving(a.part(List, call, lister{x}), func(list *batch.Slice) batch.Slice {
			list.Cap = list.Len // Slicing past its end must fail, and not show spare zeros.
			return *list
		})
	case Top:
		top := newTopKeeper(x, call.By.Type, call.N)
		if short := newShortTopKeeper(call, top); short != nil {
			return giving(a.part(Top, call, short), short.values)
		}
		return giving(a.part(Top, call, top), top.values)
	}
	keeper := newBestKeeper(call)
	best := a.part(call.Func, call, keeper)
	return func(result, state unsafe.Pointer) error {
		x.Set(result, unsafe.Add(state, best.field.Offset+keeper.x.Offset))
		return nil
	}
}

// giving makes a finisher from a function of one part's state.
func giving[State, Result any](p *part, finish func(*State) Result) finisher {
	return func(result, state unsafe.Pointer) error {
		*(*Result)(result) = finish(stateOf[State](p, state))
		return nil
	}
}

func (a *Aggregator) sum(call Call) finisher {
	number := NumberOf(call.X.Type)
	adder := number.adder()
	sum := a.part(Sum, call, adder)
	total := func(state unsafe.Pointer) Total { return adder.total(unsafe.Add(state, sum.field.Offset)) }
	if call.Func == Sum {
		return func(result, state unsafe.Pointer) error { return number.Store(batch.RefAt(result), total(state)) }
	}
	count := a.counter(call)
	return func(result, state unsafe.Pointer) error {
		*(*float64)(result) = total(state).float() / float64(*stateOf[int](count, state))
		return nil
	}
}

package support

import (
	"reflect"
	"unsafe"
)

// chanOf returns the channel type for an element's shape. The runtime needs no more than that shape.

func chanOf(elem reflect.Type) reflect.Type { return reflect.ChanOf(reflect.BothDir, elem) }

// ChanMaker returns a helper for make(chan elem, size).
func ChanMaker(elem reflect.Type) func(*Thread, int) unsafe.Pointer {
	channel := chanOf(elem)
	return func(g *Thread, size int) unsafe.Pointer {
		defer g.catch()
		if size < 0 {
			return as[unsafe.Pointer](make(chan int, size))
		}
		return reflect.MakeChan(channel, size).UnsafePointer()
	}
}

// Sender returns a helper for c <- v.
func Sender(elem reflect.Type) reflect.Value {
	channel := chanOf(elem)
	return guarded(typeList(pointerType, elem), nil, func(in values) values {
		pointerAs(channel, in[0].UnsafePointer()).Send(in[1])
		return nil
	})
}

// Receiver returns a helper for v, ok := <-c.
func Receiver(elem reflect.Type) reflect.Value {
	channel := chanOf(elem)
	return reflect.MakeFunc(reflect.FuncOf(typeList(pointerType), typeList(elem, boolType), false),
		func(in values) values {
			value, ok := pointerAs(channel, in[0].UnsafePointer()).Recv()
			return values{value, reflect.ValueOf(ok)}
		})
}

// Close is the built-in close.
func Close(g *Thread, c unsafe.Pointer) {
	defer g.catch()
	close(as[chan struct{}](c))
}

// ChanLen is the built-in len.
func ChanLen(c unsafe.Pointer) int { return len(as[chan struct{}](c)) }

// ChanCap is the built-in cap.
func ChanCap(c unsafe.Pointer) int { return cap(as[chan struct{}](c)) }

// Case is a case of a select statement.
type Case struct {
	Elem  reflect.Type
	Sends bool
}

// Selector returns a helper for a select statement. It takes each channel and any value to send on it.
// It gives the case chosen (-1 for default), whether a value was received, and a value for each case that receives.
func Selector(cases []Case, blocks bool) reflect.Value {
	in, out := typeList(), typeList(intType, boolType)
	for _, c := range cases {
		in = append(in, pointerType)
		if c.Sends {
			in = append(in, c.Elem)
		} else {
			out = append(out, c.Elem)
		}
	}
	return guarded(in, out, func(args values) values {
		var offers []reflect.SelectCase
		for _, c := range cases {
			offer := reflect.SelectCase{Dir: reflect.SelectRecv, Chan: pointerAs(chanOf(c.Elem), args[0].UnsafePointer())}
			args = args[1:]
			if c.Sends {
				offer.Dir, offer.Send, args = reflect.SelectSend, args[0], args[1:]
			}
			offers = append(offers, offer)
		}
		if !blocks {
			offers = append(offers, reflect.SelectCase{Dir: reflect.SelectDefault})
		}
		chosen, received, ok := reflect.Select(offers)
		if chosen == len(cases) {
			chosen = -1
		}
		results := values{reflect.ValueOf(chosen), reflect.ValueOf(ok)}
		for i, c := range cases {
			if i == chosen && !c.Sends {
				results = append(results, received)
			} else if !c.Sends {
				results = append(results, reflect.Zero(c.Elem))
			}
		}
		return results
	})
}

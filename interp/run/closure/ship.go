package closure

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/wire"
	"github.com/ferro/ferro/interp/run/site"
)

// A stage's closures are in one message, and each node and variable is in it once. So they share in the executor what
// they share in the snapshot.
//
// A closure is written in three parts: its nodes with their codes, which bring the types; the variables that each node
// mentions; and the values of the variables that are new to the message.

// Encode writes a closure that this package made.
func Encode(e *wire.Encoder, sender *site.Sender, given kernel.Closure) {
	c, ok := given.(*closure)
	if !ok {
		wire.Fail(fmt.Errorf("a function of type %T cannot be sent to an executor", given))
	}
	e.Once(c, func() {
		wire.Put(e, c.facts)
		wire.Put(e, c.broadcasts)
		e.Int(len(c.nodes))
		for _, n := range c.nodes {
			e.Once(n, func() { sender.Encode(e, n.code) })
		}
		var values []wire.Variable
		mention := func(v *variable) {
			encodeVariable(e, v, &values)
			wire.Put(e, c.uses[v])
		}
		for _, n := range c.nodes {
			for _, v := range n.variables {
				mention(v)
			}
			for _, named := range n.code.Variables {
				if v := c.lookup(named.ID); e.Bool(v != nil) {
					mention(v)
				}
			}
		}
		e.Variables(values)
	})
}

// encodeVariable writes all of a variable but its value. If it is new to the message, it is added to values.
func encodeVariable(e *wire.Encoder, v *variable, values *[]wire.Variable) {
	e.Once(v, func() {
		e.Int(int(v.region.id))
		e.Once(v.wholes, func() {}) // The decoder fills the list as it meets them.
		*values = append(*values, wire.Variable{
			Type: v.layout, Address: v.address, Wholes: *v.wholes, Overlaps: v.isAliased,
		})
	})
}

func decodeVariable(d *wire.Decoder, layout reflect.Type, unread *[]*variable) *variable {
	return wire.Once(d, func(v *variable) {
		v.layout, v.region = layout, &region{id: kernel.Region(d.Int())}
		v.wholes = wire.Once(d, func(*batch.Wholes) {})
		*unread = append(*unread, v)
	})
}

// Decode reads, in an executor, what Encode wrote.
func Decode(d *wire.Decoder, receiver *site.Receiver) kernel.Closure {
	return wire.Once(d, func(c *closure) {
		c.facts, c.broadcasts = wire.Get[facts](d), wire.Get[*kernel.Use](d)
		for range d.Int() {
			c.add(wire.Once(d, func(n *node) {
				n.code, n.relay = receiver.Decode(d), newRelay(description{node: n})
			}))
		}
		captured, unread := c.decodeVariables(d)
		for _, v := range unread {
			value := d.Captured(v.layout)
			v.address, *v.wholes = value.Address, v.wholes.With(value.Wholes)
		}
		for i, n := range c.nodes {
			if n.variables == nil { // an earlier closure may have had it too
				n.capture(captured[i], inSnapshot)
			}
		}
	})
}

// decodeVariables returns what each node has captured, and the variables whose values follow.
func (c *closure) decodeVariables(d *wire.Decoder) (captured [][]*variable, unread []*variable) {
	c.uses = map[*variable]kernel.Use{}
	mentioned := func(layout reflect.Type) *variable {
		v := decodeVariable(d, layout, &unread)
		c.uses[v] = wire.Get[kernel.Use](d)
		return v
	}
	captured = make([][]*variable, len(c.nodes))
	for i, n := range c.nodes {
		entry := n.code.Entry()
		for _, layout := range entry.Captures {
			captured[i] = append(captured[i], mentioned(layout))
		}
		for j, named := range n.code.Variables {
			if !d.Bool() {
				continue
			}
			if v := mentioned(entry.Variables[j]); c.lookup(named.ID) == nil {
				c.topLevel = append(c.topLevel, namedVariable{named.ID, v})
			}
		}
	}
	return captured, unread
}

// EncodeFunction writes a func value that the closure being written has captured.
func EncodeFunction(e *wire.Encoder, value unsafe.Pointer) {
	var n *node
	if described := asRelay(value); described != nil {
		n = described.Value.node
	}
	e.Once(n, func() { wire.Fail(errors.New("only a task's own function can take a function with it")) })
}

// DecodeFunction reads what EncodeFunction wrote.
func DecodeFunction(d *wire.Decoder) unsafe.Pointer {
	return unsafe.Pointer(wire.Once(d, func(*node) {}).relay)
}
